"""A training's settings: an earlier model's shape, a preset, a file and flags, each laid over the last."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from nestling.errors import SettingsError
from nestling.settings.fields import (
    AUTO,
    LSTM,
    SENTENCE_ENCODER,
    SPAN_ENCODER,
    Family,
    LstmSettings,
    RineSettings,
    Settings,
    SpanSettings,
)
from nestling.settings.overrides import override, override_from_file, preset_settings

_log = logging.getLogger("nestling")


def choose_settings(
    preset: str | None,
    config: str | os.PathLike[str] | Mapping[str, Any] | None,
    flags: Mapping[str, Any],
    initial: Settings | None = None,
) -> Settings:
    base = Settings() if initial is None else _shape_of(initial)
    settings = base = base if preset is None else preset_settings(preset, base)
    if isinstance(config, Mapping):
        settings = override(settings, config)
    elif config is not None:
        settings = override_from_file(settings, Path(config))
    settings = override(settings, flags)
    if flags.get("training", {}).get("epochs") is not None:
        settings = replace(settings, training=replace(settings.training, updates=None))

    if settings.encoder == AUTO:  # an earlier model or a preset has made the choice
        settings = replace(settings, encoder=base.encoder)
    if settings.span.second_encoder in (LSTM, AUTO):
        raise SettingsError(f"span.second_encoder must name a pretrained encoder, such as {SPAN_ENCODER}")
    if initial is not None and settings.encoder != initial.encoder:
        raise SettingsError(
            f"the earlier model is built on {initial.encoder}, so {settings.encoder} cannot start from it; "
            "name no encoder, or give that model as --teacher"
        )
    if initial is not None and initial.is_ensemble:
        earlier = initial.span.second_encoder
        if settings.span.second_encoder not in ("", earlier):
            raise SettingsError(
                f"the earlier model's second encoder is {earlier}, so {settings.span.second_encoder} cannot "
                "start from it; name no preset and no second encoder"
            )
    needs = {family: f"--model {family}" for family in get_args(Family) if family != settings.model}
    for section, flag in (needs | ({} if settings.encoder == LSTM else {LSTM: f"--encoder {LSTM}"})).items():
        if getattr(settings, section) != getattr(base, section):
            _log.warning("the [%s] settings have no effect without %s", section, flag)
    if preset is not None and (base.encoder == LSTM) != (settings.encoder == LSTM):
        _log.warning(
            "the preset's learning rates are for %s, and may not suit %s", base.encoder, settings.encoder
        )
    if (
        settings.encoder != base.encoder
        and settings.distillation.teacher_encoder == base.distillation.teacher_encoder is not None
    ):
        _log.warning("the teacher stays English; for another language, set distillation.teacher_encoder too")
    if (
        initial is not None
        and initial.distillation.augmented_texts
        and not settings.distillation.augmented_texts
    ):
        _log.warning(
            "the earlier model had a teacher, and this one has none; repeat its --preset or --config"
        )
    return settings


def with_encoder(settings: Settings, of_trees: bool) -> Settings:
    """With the default, if none was named. `of_trees` is false for calls and templates."""
    usual = SPAN_ENCODER if of_trees and settings.model == "span" else SENTENCE_ENCODER
    if settings.distillation.teacher_encoder == AUTO:
        settings = replace(settings, distillation=replace(settings.distillation, teacher_encoder=usual))
    if settings.span.second_encoder and not settings.is_ensemble:  # other families have room for one alone
        usual = settings.span.second_encoder
        settings = replace(settings, span=replace(settings.span, second_encoder=""))
    return replace(settings, encoder=usual) if settings.encoder == AUTO else settings


def _shape_of(initial: Settings) -> Settings:
    """The settings that its weights depend on."""
    span, lstm = initial.span, initial.lstm
    return Settings(
        initial.model,
        initial.encoder,
        span=SpanSettings(span.hidden, span.second_encoder, neighbours=span.neighbours, edges=span.edges),
        lstm=LstmSettings(lstm.embedding, lstm.hidden, lstm.layers),
        rine=RineSettings(initial.rine.order, initial.rine.heads, initial.rine.end_pointer),
        seq2seq=initial.seq2seq,
    )
