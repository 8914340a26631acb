"""One training, from examples to a model folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

from nestling.dataset import Example, templates_of
from nestling.decoding.steps import Subwords
from nestling.runtime.allocator import keeping_freed_memory
from nestling.settings import LSTM
from nestling.training.augmentation.slot_replacement import Sample
from nestling.training.data.batches import endless_batches
from nestling.training.data.draws import Draws
from nestling.training.data.samples import samples_of, words_in
from nestling.training.data.splits import fingerprint, share_of_rare
from nestling.training.data.vocabulary_coverage import warn_of_poor_coverage
from nestling.training.distillation.imitation import (
    imitated_batches,
    network_of,
    teacher_to_imitate,
    texts_to_read,
    would_imitate,
)
from nestling.training.distillation.pseudo_labels import PseudoLabels, mixed, pseudo_label
from nestling.training.distillation.teacher import is_trained, teacher_job
from nestling.training.export.onnx_graphs import check_traceable
from nestling.training.export.preflight import check_exportable
from nestling.training.export.saving import save_model
from nestling.training.job import Job
from nestling.training.loop.checkpoint import Checkpoint
from nestling.training.loop.distributed import ProcessGroup
from nestling.training.loop.pacing import Pacer
from nestling.training.loop.plan import make_plan
from nestling.training.loop.stages import Batches, Stages
from nestling.training.networks.building import build_encoder, build_network
from nestling.training.networks.student import SpanStudent
from nestling.training.networks.warm_start import WarmStart
from nestling.training.progress import Reporter


def train_model(job: Job, reporter: Reporter, device: str | None = None) -> None:
    """Train the job's model; and first its teacher, where it needs one and was given none."""
    processes = ProcessGroup(device)
    reporter = reporter if processes.is_main else Reporter(quiet=True)
    if processes.device.type != "cpu":
        reporter.say(f"Using the device {processes.device.type}; --device cpu would train without it")
    with keeping_freed_memory(), _claimed(job, processes) as checkpoint:
        if job.distils and job.teacher is None:
            teacher = teacher_job(job, checkpoint)
            if not is_trained(teacher):
                reporter.say("With no --teacher, a first model is trained to be the teacher")
                with _claimed(teacher, processes) as teachers_checkpoint:
                    _run(teacher, teachers_checkpoint, processes, reporter)
        if not checkpoint.exists():  # only its teacher had begun, so the labelling is new work
            job = replace(job, budget=replace(job.budget, repeats_cuts=False))
        _run(job, checkpoint, processes, reporter)


def _run(job: Job, checkpoint: Checkpoint, processes: ProcessGroup, reporter: Reporter) -> None:
    settings = job.settings
    state = checkpoint.load() if job.resume and checkpoint.exists() else None
    if state is not None and "choices.weight" not in state["weights"]:
        job = replace(job, keeps_combinations=True)
    warm_start = WarmStart.open(job.init) if job.init else None

    # Data, and the encoder that reads it
    split = job.split(warm_start)
    examples, held_out = split.training, split.dev if split.is_held_out else ()
    reporter.say(f"Starting from {job.init}" if job.init else f"Loading the encoder {settings.encoder_names}")
    encoder = build_encoder(settings, words_in(examples), warm_start)
    pipeline = job.pipeline(examples, encoder)
    warn_of_poor_coverage(words_in(examples), encoder.tokenizer, settings)

    # Distillation
    pseudo, teacher, imitated = PseudoLabels(), job.teacher or checkpoint.teacher, None
    if job.distils:
        samples_of([*examples, *held_out], pipeline)  # a wrong example fails before the long work
        imitated = teacher_to_imitate(teacher, pipeline) if would_imitate(job) else None
        pseudo = pseudo_label(job, teacher, split, encoder, pipeline, processes, reporter, bool(imitated))
        examples = mixed(examples, [*pseudo.messages, *pseudo.augmented])
        if settings.encoder == LSTM:  # its vocabulary is that of the examples
            encoder = build_encoder(settings, words_in(examples), warm_start)
        pipeline = job.pipeline(examples, encoder)

    # The network, and the plan for it
    network = build_network(
        encoder, pipeline, warm_start, network_of(imitated, pipeline) if imitated else None
    )
    if processes.is_main:
        check_exportable(network, job.output)
        check_traceable(network, pipeline)
    samples, held_samples = samples_of(examples, pipeline), samples_of(held_out, pipeline)
    if imitated:
        instances, to_read = texts_to_read(samples, settings)
    else:
        instances, to_read = sum(len(network.featurise(*sample)) for sample in samples), 0
    plan = make_plan(pipeline, network, len(samples), instances, split, to_read)
    drawn = (plan.updates + plan.last_updates) * plan.batch_size if imitated else 0
    is_known = (
        split.dev is not split.training
        and imitated is not None
        and imitated.seen.issuperset(map(fingerprint, split.dev))
    )
    record: dict[str, Any] = {
        "data_digest": job.digest(),
        "examples": len(split.training) + len(split.dev) * bool(plan.last_updates),
        "taught_examples": len(pseudo.messages) + len(pseudo.augmented) + drawn,
        "from_earlier_model": warm_start is not None,
        "dev_examples": len(split.dev),
        "dev_source": "known to the teacher, but " * is_known
        + split.dev_source
        + " until the last stage" * bool(plan.last_updates),
        "dev_leaves_out": share_of_rare(job.examples, job.chooses_intents) if split.is_held_out else 0,
        "templates": len(templates_of(examples)),
        "dev_is_drawn": all(example.template for example in split.dev),
        "processes": processes.count,
        "plan": plan.to_record(),
    }
    pacer = Pacer(job.budget, network, pipeline, split, processes.gather) if job.budget.is_limited else None
    reporter.starting(settings.model, len(pipeline.schema.labels), record)
    if job.resume and state is None:
        reporter.say(f"There is no checkpoint in {checkpoint.folder}, so training starts afresh")

    # The loop, on batches that are augmented anew in each epoch
    if draws := Draws(examples, pipeline, encoder):
        samples = samples_of([example for example in examples if not example.template], pipeline)

    def batches_of(own: Sequence[Sample[Subwords]], sources: Sequence[Example]) -> Batches:
        if isinstance(network, SpanStudent):
            return imitated_batches(own, network, pipeline, plan)
        return endless_batches(own, words_in(sources), network, pipeline, plan, draws)

    batches = batches_of(samples, examples)
    with_held_out = batches_of([*samples, *held_samples], [*examples, *split.dev])
    stages = Stages(network, pipeline, split, checkpoint, processes, reporter, pacer)
    updates, assessment = stages.run(plan, batches, with_held_out, state)
    if isinstance(network, SpanStudent):
        network.leave_teacher()

    # Calibration and export
    if processes.is_main:
        split = replace(split, training=[*split.training, *pseudo.messages])
        scratch = checkpoint.export_folder()
        record = save_model(
            network, pipeline, split, assessment, warm_start, record | updates, scratch, job.output
        )
        checkpoint.discard()
        if job.student_split is None:
            reporter.saved(job.output, record, settings, not pipeline.reads_any_length)


@contextmanager
def _claimed(job: Job, processes: ProcessGroup) -> Iterator[Checkpoint]:
    checkpoint = Checkpoint(job.output, job.digest(), job.settings, job.budget.cuts)
    with checkpoint.held() if processes.is_main else nullcontext():
        if processes.is_main and checkpoint.exists() and not job.resume:
            checkpoint.spare_earlier()
        yield checkpoint
    processes.accelerator.wait_for_everyone()
