"""The commands that turn one model into another: convert, shrink and export."""

from __future__ import annotations

from argparse import Namespace

from .. import core, export, shrink
from ..readers.questions import counted
from .files import MODEL_MARK, check_destination, open_model
from .terminal import note


def run_convert(args: Namespace) -> None:
    check_destination(args.model, MODEL_MARK, "an smo model", args.libsvm_model)
    model = open_model(args.libsvm_model, args.range)
    model.save(args.model)
    note(f"Saved {model!r} as {args.model}.")


def run_shrink(args: Namespace) -> None:
    check_destination(args.smaller, MODEL_MARK, "an smo model", args.model)
    model = open_model(args.model)
    smaller = shrink.shrink(model, args.vectors)
    smaller.save(args.smaller)
    kept = counted(len(smaller.support_vectors_), "vector")
    note(f"Saved {args.smaller}, with {kept} in place of {len(model.support_vectors_)}.")
    note(shrink.movement(model, smaller))


def run_export(args: Namespace) -> None:
    check_destination(args.module, export.HEADER, "an earlier export", args.model)
    model = open_model(args.model)
    note(export.what_it_takes(model))
    source = export.export(model)
    core.write_file(args.module, source)
    note(f"Saved {args.module}, of {len(source):,} bytes. {export.where_it_runs(source)}")
