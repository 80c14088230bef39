"""What a probe can do to a picture. Nothing here mirrors or turns one, since sides matter."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageStat

from caresnb._support.hashing import digest


def _noise(image: Image.Image, spread: float, seed: float) -> Image.Image:
    """Gaussian noise with a standard deviation of `spread` levels of 255. Grey stays grey."""
    levels = np.asarray(image, dtype=np.float32)
    grey = bool((levels == levels[..., :1]).all())
    stream = np.random.default_rng(int(digest(seed, image.size)[:16], 16))
    noise = stream.normal(0, spread, (*levels.shape[:2], 1 if grey else 3))
    # Added as real numbers: cast to bytes first, every negative draw would become a large one.
    return Image.fromarray((levels + noise).round().clip(0, 255).astype(np.uint8))


def _blur(image: Image.Image, share: float) -> Image.Image:
    """A Gaussian blur whose radius is this share of the longer side."""
    return image.filter(ImageFilter.GaussianBlur(share * max(image.size)))


def _contrast(image: Image.Image, kept: float) -> Image.Image:
    return ImageEnhance.Contrast(image).enhance(kept)


def _jpeg(image: Image.Image, quality: float) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=int(quality))
    return Image.open(buffer).convert("RGB")


def _blank(image: Image.Image, level: float) -> Image.Image:
    return Image.new("RGB", image.size, (int(level),) * 3)


def _erase(image: Image.Image, grid: float, cell: float) -> Image.Image:
    """One cell of a square grid painted its own mean colour. Cells count from 0, row by row.

    A fixed grey would add a bright square to a black background, and the model would answer that.
    """
    row, column = divmod(cell, grid)
    width, height = (side / grid for side in image.size)
    box = (column * width, row * height, (column + 1) * width, (row + 1) * height)
    left, top, right, bottom = map(round, box)
    covered = image.copy()
    cut = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
    covered.paste(tuple(map(round, ImageStat.Stat(cut).mean)), (left, top, right, bottom))
    return covered


CHANGES: dict[str, Callable[..., Image.Image]] = {
    each.__name__[1:]: each for each in (_noise, _blur, _contrast, _jpeg, _blank, _erase)
}
