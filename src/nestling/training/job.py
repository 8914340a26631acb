"""One training, from examples to a model folder."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from nestling.dataset import Example, Place
from nestling.decoding.lexicon import Lexicon
from nestling.decoding.pipeline import Pipeline
from nestling.errors import DataError
from nestling.outline import outline_of
from nestling.runtime.allocator import keeping_freed_memory
from nestling.runtime.folder import MANIFEST, read_manifest
from nestling.runtime.manifest import digest_of
from nestling.runtime.parser import load
from nestling.schema import Schema
from nestling.settings import LSTM, Settings, TeachingSettings, TrainingSettings
from nestling.training import teaching
from nestling.training.checkpoint import Checkpoint
from nestling.training.course import endless_batches, samples_of
from nestling.training.earlier import Earlier
from nestling.training.finish import save_model
from nestling.training.holdout import Split, split_data
from nestling.training.legibility import legibility_warning
from nestling.training.networks import NETWORKS
from nestling.training.networks.base import Encoder, Network
from nestling.training.networks.lstm import LstmEncoder
from nestling.training.networks.pretrained import PretrainedEncoder
from nestling.training.plan import make_plan
from nestling.training.progress import Reporter
from nestling.training.stages import Stages
from nestling.training.team import Team
from nestling.words import words_of


@dataclass(frozen=True)
class Job:
    examples: Sequence[Example]
    dev: Sequence[Example] | None
    lexicon: Lexicon
    settings: Settings
    output: Path
    init: Path | None = None
    messages: Mapping[Place, str] = field(default_factory=dict)  # unlabelled
    teacher: Path | None = None  # with none, one is trained where it is needed
    resume: bool = False
    student_split: Split | None = None  # for a teacher, which must learn nothing of its student's dev data

    def digest(self) -> str:
        """Of all that the model learns from."""
        models = [model and read_manifest(model).files for model in (self.init, self.teacher)]
        examples = [_listed(self.examples), _listed(self.dev or ())]
        return digest_of([examples, asdict(self.lexicon), list(self.messages.values()), models])


def build(
    settings: Settings, schema: Schema, words: Iterable[str], lexicon: Lexicon, earlier: Earlier | None = None
) -> tuple[Network, Pipeline]:
    """A network, untrained but for what an earlier model lends it, and the pipeline around it."""
    torch.manual_seed(settings.seed)
    encoder: Encoder
    if settings.encoder == LSTM:
        encoder = LstmEncoder(settings, words, earlier.pieces if earlier else None)
    elif earlier is None:
        encoder = PretrainedEncoder.fetch(settings)
    else:
        encoder = PretrainedEncoder.blank(settings, earlier.manifest.encoder, earlier.pieces)
    if earlier is not None:  # first, since a network may make its own weights from the encoder's
        earlier.lend_encoder(encoder)
    pipeline = Pipeline(schema, settings, encoder.pieces, lexicon)
    network = NETWORKS[settings.model](encoder, pipeline)
    if earlier is not None and earlier.manifest.settings.model == settings.model:
        earlier.lend_head(network, schema)
    return network, pipeline


def train_model(job: Job, reporter: Reporter) -> None:
    team, checkpoint = Team(), Checkpoint(job.output, job.digest(), job.settings)
    with keeping_freed_memory(), checkpoint.held() if team.leads else nullcontext():
        _train(job, checkpoint, team, reporter if team.leads else Reporter(quiet=True))
    team.accelerator.wait_for_everyone()


def _train(job: Job, checkpoint: Checkpoint, team: Team, reporter: Reporter) -> None:
    state = checkpoint.load() if job.resume and checkpoint.exists() else None
    earlier = Earlier.open(job.init) if job.init else None
    seen = earlier.seen if earlier else set()
    split = job.student_split or split_data(job.examples, job.dev, job.settings.seed, seen)
    reporter.say(f"Starting from {job.init}" if job.init else f"Loading the encoder {job.settings.encoder}")
    examples = split.training
    network, pipeline = _build_for(examples, job, earlier)
    if warning := legibility_warning(_words(examples), pipeline.pieces, job.settings):
        logging.getLogger("nestling").warning("%s", warning)
    samples = samples_of(examples, pipeline)
    held = samples_of(split.dev if split.is_held_out else (), pipeline)
    # Only now, so that a wrong encoder or example fails before the long work.
    taught: Sequence[Example] = ()
    varied: Sequence[Example] = ()
    if job.messages or job.settings.teaching.variations:
        messages = teaching.new_messages(job.messages, split)
        parser = load(job.teacher or _own_teacher(job, split, checkpoint.teacher, reporter))
        teacher = teaching.Teacher(parser, pipeline, team, reporter)
        taught = teacher.label_messages(messages)
        varied = teacher.label_variations([*split.training, *taught], split.dev, network.encoder)
        examples = teaching.mixed(examples, [*taught, *varied])
        network, pipeline = _build_for(examples, job, earlier)
        samples = samples_of(examples, pipeline)
        held = samples_of(split.dev if split.is_held_out else (), pipeline)

    lessons = sum(len(network.lessons(*sample)) for sample in samples)
    has_intents = not pipeline.reads_any_length
    plan = make_plan(job.settings.training, network, len(samples), lessons, split, has_intents)
    record: dict[str, Any] = {
        "data_digest": job.digest(),
        "examples": len(split.training) + len(split.dev) * bool(plan.last_updates),
        "taught_examples": len(taught) + len(varied),
        "from_earlier_model": earlier is not None,
        "dev_examples": len(split.dev),
        "dev_source": split.dev_source + " until the last stage" * bool(plan.last_updates),
        "processes": team.size,
        "plan": asdict(plan),
    }
    reporter.starting(job.settings.model, len(pipeline.schema.labels), record)
    if job.resume and state is None:
        reporter.say(f"There is no checkpoint in {checkpoint.folder}, so training starts afresh")
    batches = endless_batches(samples, _words(examples), network, pipeline, plan)
    of_all = endless_batches([*samples, *held], _words([*examples, *split.dev]), network, pipeline, plan)
    stages = Stages(network, pipeline, split, checkpoint, team, reporter)
    updates, assessment = stages.run(plan, batches, of_all, state)
    if team.leads:
        split, scratch = replace(split, training=[*split.training, *taught]), checkpoint.export_folder()
        record = save_model(
            network, pipeline, split, assessment, earlier, record | updates, scratch, job.output
        )
        checkpoint.discard()
        if job.student_split is None:
            reporter.saved(job.output, record, job.settings, has_intents)


def _build_for(examples: Sequence[Example], job: Job, earlier: Earlier | None) -> tuple[Network, Pipeline]:
    schema = Schema.learn([outline_of(each.tree) for each in examples])
    if len(schema.labels) == 1 and not schema.inner:
        raise DataError("there is nothing to learn: the examples need two intents, or a slot")
    return build(job.settings, schema, _words(examples), job.lexicon, earlier)


def _own_teacher(job: Job, split: Split, folder: Path, reporter: Reporter) -> Path:
    own, split = job.settings, replace(split, is_held_out=False)
    settings, init = replace(own, teaching=TeachingSettings()), job.init
    if own.teaching.encoder is not None:
        training, init = TrainingSettings(bf16=own.training.bf16), None
        settings = Settings(encoder=own.teaching.encoder, seed=own.seed, training=training, scope=own.scope)
    job = Job(
        split.training, split.dev, job.lexicon, settings, folder, init, resume=job.resume, student_split=split
    )
    finished = read_manifest(job.output) if job.resume and (job.output / MANIFEST).exists() else None
    if not finished or (finished.training["data_digest"], finished.settings) != (job.digest(), job.settings):
        reporter.say("With no --teacher, a first model is trained to be the teacher")
        train_model(job, reporter)
    return job.output


def _words(examples: Sequence[Example]) -> Iterator[str]:
    return (word for example in examples for word in words_of(example.tree.text))


def _listed(examples: Sequence[Example]) -> list[object]:
    return [
        [example.tree.text, [(node.full_label, node.start, node.end) for node in example.tree.walk()]]
        for example in examples
    ]
