"""Every setting and its default. None means: chosen from the data and the encoder."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

LSTM, AUTO = "lstm", "auto"
SPAN_ENCODER = "intfloat/e5-small-v2:7"  # an eighth layer takes over 1.4 times as long as MiniLM-L6
# Calls are aligned, and templates get their scope, by the likeness of whole phrases, which this one knows.
SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
VALUE_TYPES = ("number", "ordinal", "duration", "datetime", "period", "money", "unit")


class Range(NamedTuple):
    least: float
    most: float | None = None

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        """In place of pydantic's own bounds, whose import would slow the start of every command."""
        return handler(source) | {"ge": self.least} | ({} if self.most is None else {"le": self.most})


Count = Annotated[int, Range(1)]
Index = Annotated[int, Range(0)]
Amount = Annotated[float, Range(0)]
Probability = Annotated[float, Range(0, 1)]
BelowOne = Annotated[float, Range(0, 0.9999)]
Family = Literal["span", "rine", "seq2seq"]


@dataclass(frozen=True)
class TrainingSettings:
    epochs: Count | None = None
    epoch_factor: Count = 1  # of the epochs that are chosen, where none are given
    updates: Count | None = None  # overrides epochs
    batch_size: Count | None = None
    learning_rate: Amount | None = None  # of the encoder's top layer
    layerwise_decay: Amount = 0.25  # of that rate, for the encoder's lowest layer
    head_learning_rate: Amount | None = None  # of all that is put on top of it
    schedule: Literal["linear", "inverse_sqrt", "inverse", "constant"] = "linear"
    warmup: Index | None = None
    muon: bool = False  # in place of AdamW, for the encoder's matrices
    betas: tuple[BelowOne, BelowOne] = (0.9, 0.98)
    epsilon: Amount = 1e-6
    weight_decay: Amount = 0.01
    max_grad_norm: Amount = 1.0
    check_every: Count | None = None  # updates between dev checks
    patience: Count | None = None  # dev checks in a row below the best
    learn_held_out: bool = True  # in the end, where examples are few
    average_weights: bool | None = None  # where there is such a last stage
    dropout: BelowOne = 0.1
    attention_dropout: BelowOne = 0.1
    train_embeddings: bool = False
    bf16: bool = True  # where the hardware has it


@dataclass(frozen=True)
class AugmentationSettings:
    slot_replacement: Probability | None = None  # that a slot is replaced by another of its label
    word_masking: Probability | None = None  # that a word is masked
    spoken_form: Probability | None = None  # that a text loses its capitals and punctuation


@dataclass(frozen=True)
class DistillationSettings:
    teacher_encoder: str | None = (
        None  # of the teacher that is trained if none is given; else the model's own
    )
    augmented_texts: Index = 0  # the most texts to make from the examples, for the teacher to label
    soft_targets: bool = False  # on those texts, learn the teacher's scores and not its trees, if possible
    least_layers: Index = 0  # of a pretrained encoder, whose top layer is repeated to make up so many


@dataclass(frozen=True)
class SpanSettings:
    hidden: Count = 256
    second_encoder: str = ""  # of a second network, whose scores are averaged with the first one's
    neighbours: bool = True
    crf_loss: bool = True
    tagging_loss: bool = True
    edges: bool = False
    unseen_penalty: Amount = 4.0  # on a label under a parent that it never had in training
    sibling_penalty: Amount = 2.0  # on children that their parent never had together
    rare_penalty: Amount = 0.0  # on a root with few examples; it fades as the data grows
    gazetteer_bonus: Amount = 4.0  # for a span that a value list or a regex points out
    greedy: bool = False


@dataclass(frozen=True)
class LstmSettings:
    embedding: Count = 200
    hidden: Count = 200
    layers: Count = 2
    min_count: Count = 2
    word_dropout: Amount = 0.25
    vectors: str | None = None


@dataclass(frozen=True)
class RineSettings:
    order: Literal["top-down", "bottom-up"] = "top-down"
    heads: tuple[Index, Index] = (0, 1)
    end_pointer: Literal["after", "last"] = "after"
    tagging_loss: bool = True


@dataclass(frozen=True)
class Seq2seqSettings:
    layers: Count = 6
    heads: Count = 4
    width: Count = 512
    hidden: Count = 1024


@dataclass(frozen=True)
class ScopeSettings:
    turn_away: BelowOne = 0.02  # the share of real requests that may be called out of scope
    intents: tuple[str, ...] = ("None", "out_of_scope")  # whose examples are out of scope; case is ignored


@dataclass(frozen=True)
class ValueSettings:
    """The slots of each type, and the slots that settle an open date in another way than the usual."""

    number: tuple[str, ...] = ()
    ordinal: tuple[str, ...] = ()
    duration: tuple[str, ...] = ()
    datetime: tuple[str, ...] = ()
    period: tuple[str, ...] = ()
    money: tuple[str, ...] = ()
    unit: tuple[str, ...] = ()
    past: tuple[str, ...] = ()
    day_first: tuple[str, ...] = ()
    month_first: tuple[str, ...] = ()
    language: str | None = None  # the data file's, or else English

    def types(self) -> dict[str, str]:
        """The type of each slot that has one."""
        return {label: name for name in VALUE_TYPES for label in getattr(self, name)}


@dataclass(frozen=True)
class Settings:
    model: Family = "span"
    encoder: str = AUTO
    seed: Annotated[int, Range(0, 2**32 - 1)] = 0
    leave_out: tuple[str, ...] = ()  # patterns; rows with such a label are neither trained on nor scored
    quantise: bool = True
    correct_spelling: bool | None = None
    training: TrainingSettings = field(default_factory=TrainingSettings)
    augmentation: AugmentationSettings = field(default_factory=AugmentationSettings)
    distillation: DistillationSettings = field(default_factory=DistillationSettings)
    span: SpanSettings = field(default_factory=SpanSettings)
    lstm: LstmSettings = field(default_factory=LstmSettings)
    rine: RineSettings = field(default_factory=RineSettings)
    seq2seq: Seq2seqSettings = field(default_factory=Seq2seqSettings)
    scope: ScopeSettings = field(default_factory=ScopeSettings)
    values: ValueSettings = field(default_factory=ValueSettings)

    @property
    def is_ensemble(self) -> bool:
        return self.model == "span" and bool(self.span.second_encoder)

    @property
    def encoder_names(self) -> str:
        return self.encoder + f" and {self.span.second_encoder}" * self.is_ensemble
