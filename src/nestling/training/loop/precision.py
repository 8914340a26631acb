"""Training in bf16, on hardware that has it: over twice as fast there, and far slower anywhere else."""

import torch

_CPU_FEATURES = ("avx512_bf16", "amx_bf16")


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    if device.type == "cuda":
        has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bf16 = device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, _CPU_FEATURES))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bf16)
