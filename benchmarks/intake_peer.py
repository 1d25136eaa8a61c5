"""The usual way to feed this model to a GPU, for intake.py: intake_peer.py [--model] FOLDER...

It is `transformers` in float16 at batch 256, fed by Pillow's draft decoding in a process for each
core, and prints photos a second. It needs pillow and numpy, and for --model torch and transformers.
"""

import argparse
import time
from itertools import islice
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from PIL import Image

MODEL, SIZE, BATCH = "google/siglip2-base-patch16-224", (224, 224), 256


def pixels(file):
    with Image.open(file) as photo:
        photo.draft("RGB", SIZE)
        return np.asarray(photo.convert("RGB").resize(SIZE, Image.BILINEAR))


def load_model():
    import torch
    from transformers import SiglipVisionModel

    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    model = SiglipVisionModel.from_pretrained(MODEL, dtype=torch.float16).to(device).eval()

    @torch.inference_mode()
    def encode(batch):
        values = torch.from_numpy(batch).to(device).permute(0, 3, 1, 2).half() / 127.5 - 1
        return model(pixel_values=values).pooler_output.cpu()

    encode(np.zeros((1, *SIZE, 3), np.uint8))  # the first call loads kernels
    return encode


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", action="store_true", help="otherwise it only decodes")
    options = parser.parse_args()
    files = [file for folder in options.folders for file in sorted(folder.glob("*.jpg"))]
    with Pool() as pool:
        encode = load_model() if options.model else len
        started, decoded = time.perf_counter(), pool.imap(pixels, files, chunksize=8)
        while batch := [*islice(decoded, BATCH)]:
            encode(np.stack(batch))
        print(len(files) / (time.perf_counter() - started))


if __name__ == "__main__":
    main()
