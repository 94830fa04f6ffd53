"""`iwrkd export` and `iwrkd push`."""

from __future__ import annotations

from argparse import Namespace

from ..runtime.base.errors import IWRKDError


def export(options: Namespace) -> None:
    from ..formats.outputs import renewed_folder
    from ..inference.export import export_model

    with renewed_folder(options.output, inputs=[options.model]) as folder:
        export_model(options.model, folder, compact=options.compact, onnx=options.onnx, licence=options.licence)


def push(options: Namespace) -> None:
    from ..inference.bundled import load_model

    model = load_model(options.model)
    try:
        commit = model.push_to_hub(options.repo_id, private=options.private or None, license=options.licence)
    except IWRKDError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:300]
        advice = "check the name and the connection, and log in with `hf auth login`"
        raise IWRKDError(f"{options.repo_id}: the upload failed ({reason}); {advice}") from error
    print(commit.repo_url)
