"""Plain SmolVLM's captions, for titles.py: titles_peer.py LIST OUTPUT [BATCH].

It needs torch, transformers and pillow, and not tagkin. Photos that OUTPUT has are skipped.
Batches are faster, but only photos that were captioned alone count for the time.
"""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from transformers import AutoModelForImageTextToText, AutoTokenizer

MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
# What the model's own processor makes of one tile. That processor needs torchvision.
PROMPT = (
    f"<|im_start|>User:<fake_token_around_image><global-img>{'<image>' * 64}"
    "<fake_token_around_image>Describe this image in one sentence.<end_of_utterance>\nAssistant:"
)


def pixels(file):
    picture = Image.open(file)
    picture.draft("RGB", (512, 512))
    tile = ImageOps.exif_transpose(picture).convert("RGB").resize((512, 512), Image.LANCZOS)
    return torch.tensor(np.asarray(tile) / 127.5 - 1).permute(2, 0, 1)[None, None].bfloat16()


def main(listing, output, batch="1"):
    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    with open(output, "a+", encoding="utf-8") as lines:
        lines.seek(0)
        done = {json.loads(line)["file"] for line in lines}
        left = [file for file in Path(listing).read_text("utf-8").splitlines() if file not in done]
        for start in range(0, len(left), int(batch)):
            files = left[start : start + int(batch)]
            clock, processor = time.perf_counter(), time.process_time()
            prompt = tokeniser([PROMPT] * len(files), return_tensors="pt", add_special_tokens=False)
            tiles = torch.cat([*map(pixels, files)])
            ids = model.generate(**prompt, pixel_values=tiles, max_new_tokens=48)
            texts = tokeniser.batch_decode(
                ids[:, prompt.input_ids.shape[1] :], skip_special_tokens=True
            )
            cost = {"wall": time.perf_counter() - clock, "cpu": time.process_time() - processor}
            cost |= {"rss": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, "n": len(files)}
            for file, text in zip(files, texts, strict=True):
                line = {"file": file, "text": text.strip(), **cost}
                print(json.dumps(line), file=lines, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
