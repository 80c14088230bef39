"""From an image file of any usual kind to the 8-bit colour picture that a model is shown."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from caresnb.errors import CaresnbError
from caresnb.images import dicom

MAX_PIXELS, MAX_BYTES = 80_000_000, 500_000_000
# Not everything that pillow knows: some of its formats run other programs.
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "JPEG2000", "PPM")
_PHOTOMETRIC, _ZERO_IS_WHITE = 262, 0
_DARKEST_USABLE = 65


class UnreadableImage(CaresnbError):
    """An image cannot be shown. The rows that need it are marked, and the others go on."""


def measure(path: Path) -> tuple[int, int]:
    """The stored width and height, read from the header. Raises past the limits."""
    with _explained(path):
        if path.stat().st_size > MAX_BYTES:
            raise _oversized(path, f"{MAX_BYTES // 10**6} MB")
        if dicom.is_dicom(path):
            size, frames = dicom.measure(path)
        else:
            with Image.open(path, formats=_FORMATS) as image:
                # A phone's photograph holds a preview or a depth map as a second frame.
                frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
                size = image.size
    if size[0] * size[1] > MAX_PIXELS:
        raise _oversized(path, f"{MAX_PIXELS // 10**6} million pixels")
    if frames > 1:
        raise UnreadableImage(
            f"The image {path} holds {frames} frames: save those that matter as separate files."
        )
    return size


def read_image(path: Path) -> Image.Image:
    """The picture as a viewer would show it: upright, opaque, and with none of its metadata."""
    measure(path)
    with _explained(path):
        if dicom.is_dicom(path):
            picture = _from_levels(*dicom.read_levels(path))
        else:
            with Image.open(path, formats=_FORMATS) as image:
                picture = _flattened(image)
    picture.info = {}
    return picture


def _flattened(stored: Image.Image) -> Image.Image:
    inverted = getattr(stored, "tag_v2", {}).get(_PHOTOMETRIC) == _ZERO_IS_WHITE
    deep = any(";16" in str(tile[3]) for tile in getattr(stored, "tile", ()))
    image = ImageOps.exif_transpose(stored)
    # pillow's own conversion turns every level above 255 white, and inverts only 8-bit files.
    if image.mode.startswith(("I", "F")):
        return _from_levels(np.asarray(image), None, inverted)
    # Of 16-bit colour, pillow keeps the upper byte, where 12-bit levels have next to nothing.
    if deep and np.asarray(image.convert("RGB")).max() < _DARKEST_USABLE:
        raise UnreadableImage(
            f"The image {getattr(stored, 'filename', '')} uses too little of its 16-bit colour to "
            "be shown: save it as 16-bit grey with no alpha, or as 8-bit."
        )
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _from_levels(
    levels: np.ndarray, span: tuple[float, float] | None, inverted: bool
) -> Image.Image:
    """Levels of any depth, with the ends of `span`, or else their own, as black and white."""
    levels = levels.astype(np.float32)
    finite = levels[np.isfinite(levels)]
    low, high = span or (finite.min(), finite.max())
    shares = np.nan_to_num((levels - low) / ((high - low) or 1)).clip(0, 1)
    shares = 1 - shares if inverted else shares
    return Image.fromarray((255 * shares).round().astype(np.uint8)).convert("RGB")


def _oversized(path: Path, limit: str) -> UnreadableImage:
    return UnreadableImage(f"The image {path} is larger than {limit}: save a smaller copy.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnreadableImage:
        raise
    except Image.DecompressionBombError:
        raise _oversized(path, f"{MAX_PIXELS // 10**6} million pixels") from None
    except (FileNotFoundError, NotADirectoryError):
        raise UnreadableImage(f"The image {path} is missing: put it there.") from None
    except (PermissionError, IsADirectoryError) as error:
        raise UnreadableImage(
            f"The image {path} cannot be read ({error.strerror}): name a readable file."
        ) from None
    except dicom.NeedsLibrary as error:
        raise UnreadableImage(f"The image {path} {error}") from None
    # A decoder that meets damaged data can raise anything.
    except Exception as error:
        said = "" if isinstance(error, Image.UnidentifiedImageError) else f" ({str(error)[:100]})"
        raise UnreadableImage(
            f"The image {path} is damaged or of an unknown format{said}: save it again as PNG, "
            "JPEG, TIFF or DICOM."
        ) from None
