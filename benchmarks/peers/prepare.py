"""Put the peers' models in one folder, from the checkpoints that vidclue's own come from. It needs the network.

python prepare.py MODELS
"""

import shutil
import subprocess
import sys
from pathlib import Path

import rapidocr
from huggingface_hub import snapshot_download
from sentence_transformers import SentenceTransformer

WEIGHTS_AND_SETTINGS = ["*.json", "*.txt", "*.model", "model.safetensors"]


def main(models: Path) -> None:
    whisper = snapshot_download("openai/whisper-base", allow_patterns=WEIGHTS_AND_SETTINGS)
    converter = Path(sys.executable).with_name("ct2-transformers-converter")
    copied = ["--copy_files", "tokenizer.json", "preprocessor_config.json"]
    subprocess.run([converter, "--model", whisper, "--output_dir", models / "whisper", "--force", *copied], check=True)
    SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").save(str(models / "minilm"))
    siglip = snapshot_download("google/siglip2-base-patch16-224", allow_patterns=WEIGHTS_AND_SETTINGS)
    (models / "siglip").unlink(missing_ok=True)
    (models / "siglip").symlink_to(siglip)
    # watch-skill would download these again.
    shutil.copytree(Path(rapidocr.__file__).with_name("models"), models / "ocr", dirs_exist_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
