"""Plain SmolVLM's captions, for titles.py: titles_peer.py LIST OUTPUT.

It needs torch, transformers and pillow, and not tagkin.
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


def main(listing, output):
    tokeniser = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForImageTextToText.from_pretrained(MODEL, dtype=torch.bfloat16).eval()
    prompt = tokeniser(PROMPT, return_tensors="pt", add_special_tokens=False)
    with open(output, "w", encoding="utf-8") as lines:
        for file in Path(listing).read_text("utf-8").splitlines():
            clock, processor = time.perf_counter(), time.process_time()
            (ids,) = model.generate(**prompt, pixel_values=pixels(file), max_new_tokens=48)
            text = tokeniser.decode(ids[prompt.input_ids.shape[1] :], skip_special_tokens=True)
            cost = {"wall": time.perf_counter() - clock, "cpu": time.process_time() - processor}
            cost["rss"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            print(json.dumps({"file": file, "text": text.strip(), **cost}), file=lines, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
