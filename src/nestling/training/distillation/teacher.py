"""The teacher of a student that was given none."""

from dataclasses import replace

from nestling.dataset import templates_of
from nestling.runtime.folder import MANIFEST, read_manifest
from nestling.settings import DistillationSettings, Settings, TrainingSettings, with_encoder
from nestling.training.data.samples import samples_of, words_in
from nestling.training.distillation.imitation import would_imitate
from nestling.training.distillation.pseudo_labels import new_messages
from nestling.training.export.preflight import check_exportable
from nestling.training.job import Job
from nestling.training.loop.checkpoint import Checkpoint, as_trained
from nestling.training.networks.building import build_encoder, build_network
from nestling.training.networks.warm_start import WarmStart

_SHARE_OF_TIME = 0.4


def teacher_job(student: Job, checkpoint: Checkpoint) -> Job:
    """Raises what would stop the student, so that no teacher is trained in vain."""
    if student.resume and checkpoint.exists():
        checkpoint.load()
    own, warm_start = student.settings, WarmStart.open(student.init) if student.init else None
    split = student.split(warm_start)
    encoder = build_encoder(own, words_in(split.training), warm_start)
    pipeline = student.pipeline(split.training, encoder)
    check_exportable(build_network(encoder, pipeline, warm_start), student.output)
    samples_of([*split.training, *(split.dev if split.is_held_out else ())], pipeline)
    new_messages(student.messages, split)

    settings, init = replace(own, distillation=DistillationSettings()), student.init
    if (name := own.distillation.teacher_encoder) is not None:
        training, init = TrainingSettings(bf16=own.training.bf16), None
        settings = Settings(
            encoder=name,
            seed=own.seed,
            correct_spelling=own.correct_spelling,
            training=training,
            scope=own.scope,
        )
        settings = with_encoder(settings, of_trees=not (student.tools or templates_of(student.examples)))
    job = Job(split.training, split.dev, student.gazetteer, settings, checkpoint.teacher, init, student.tools)
    budget = student.budget.part(_SHARE_OF_TIME)
    if not would_imitate(student):  # else what the teacher misses, the student can never learn
        split = replace(split, is_held_out=False)
    return replace(job, resume=student.resume, student_split=split, budget=budget)


def is_trained(teacher: Job) -> bool:
    """Whether a stopped training had got past this teacher."""
    if not (teacher.resume and (teacher.output / MANIFEST).exists()):
        return False
    finished = read_manifest(teacher.output)
    has_its_data = finished.training["data_digest"] == teacher.digest()
    return has_its_data and as_trained(finished.settings) == as_trained(teacher.settings)
