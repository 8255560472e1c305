"""`vidclue export`."""

import click

from vidclue.catalog import Bits
from vidclue.cli.model_tables import need_export_tools, show_measurements
from vidclue.cli.printing import tell


@click.command("export")
@click.argument("source")
@click.option("--bits", type=click.Choice([16, 8, 4]), help="Bits for each weight.  [default: 8, or 4 for an LLM]")
@click.option("--name", help="What profiles will call the model.  [default: from SOURCE]")
@click.option(
    "--form",
    type=click.Choice(["ggml", "mmproj"]),
    help="ggml: Whisper for whisper.cpp. mmproj: a VLM wholly for llama.cpp.",
)
@click.option("--force", is_flag=True, help="Export it again, even if that is done.")
def command(source: str, bits: Bits | None, name: str | None, form: str | None, force: bool) -> None:
    """Convert and quantize a checkpoint, and install it if it still agrees with the original.

    SOURCE is a name from `vidclue models list`, a Hugging Face id, or a folder. It may be CLIP, SigLIP, Whisper,
    a BERT-style encoder, SmolVLM, a Llama-style LLM or PP-OCR.

    \b
    Examples:
      vidclue export whisper-small
      vidclue export sentence-transformers/all-MiniLM-L12-v2 --bits 16
      vidclue export ./checkpoints/final --name our-whisper
    """
    given = [f"--{key}={value}" for key, value in (("bits", bits), ("name", name), ("form", form)) if value]
    need_export_tools(["export", *given, *["--force"] * force, "--", source])
    from vidclue_export.identify import Wish, identify
    from vidclue_export.pipeline import export_model

    manifest = identify(Wish(source, name, bits, form))
    model = export_model(manifest, lambda step: tell(f"{manifest.name}: {step}"), force=force)
    show_measurements([model])
    tell(f"It is in {model.folder}. Use it with --set models.{manifest.role}={manifest.name}")
