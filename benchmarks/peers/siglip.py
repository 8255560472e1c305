"""transformers' SigLIP 2, as its model card runs it. It prints a line after each image.

python siglip.py MODELS IMAGE...
"""

import sys

import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor


def main(models: str, *paths: str) -> None:
    model = AutoModel.from_pretrained(f"{models}/siglip").eval()
    processor = AutoProcessor.from_pretrained(f"{models}/siglip")
    for image in [Image.open(path).convert("RGB") for path in paths]:
        with torch.inference_mode():
            vector = model.get_image_features(**processor(images=[image], return_tensors="pt")).pooler_output
        print(vector.shape[1], flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
