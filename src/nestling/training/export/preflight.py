"""What would stop the export, found before the first update."""

import logging
import os
import shutil
from importlib import import_module
from pathlib import Path

from torch import nn

from nestling.errors import ModelError, NestlingError, SettingsError
from nestling.runtime.session import import_onnxruntime

_MOST_WEIGHTS = 500_000_000  # of 4 bytes each: an ONNX file ends at 2 GiB
_COPIES_ON_DISK = 3  # at the least: the float graph, the weights, and those again in the model folder


def check_size(module: nn.Module, name: str) -> None:
    if (count := _weights_in(module)) > _MOST_WEIGHTS:
        raise SettingsError(
            f"{name} has {count / 1e6:,.0f} million weights, and an ONNX file holds "
            f"{_MOST_WEIGHTS // 10**6} million; choose a smaller one"
        )


def check_exportable(network: nn.Module, output: Path) -> None:
    check_size(network, "the network")
    try:
        import_onnxruntime()
        import_module("onnxruntime.quantization")
    except ImportError as error:
        cause = str(error).strip().partition("\n")[0]
        raise NestlingError(
            f"the export needs ONNX Runtime, which does not load ({cause}); "
            "uninstall both onnxruntime and onnxruntime-gpu, and install one of them"
        ) from error
    if os.path.lexists(output) and not os.access(output, os.W_OK):
        raise ModelError(f"{output} is read-only, or a link that leads nowhere; choose another folder")
    needed = _COPIES_ON_DISK * 4 * _weights_in(network)
    free = shutil.disk_usage(next(folder for folder in output.resolve().parents if folder.exists())).free
    if free < needed:  # no refusal: some mounted stores report no free space, and room can still be made
        message = "writing %s will need at least %s MB, and its disk has %s MB free; make room meanwhile"
        logging.getLogger("nestling").warning(message, output, f"{needed / 1e6:,.0f}", f"{free / 1e6:,.0f}")


def _weights_in(module: nn.Module) -> int:
    return sum(weight.numel() for weight in module.parameters())
