"""Keep students' pictures in the record. A phone's photograph is megabytes, so large ones are reduced."""

import base64
import io
from pathlib import Path

from PIL import Image, ImageOps

from tools.grade import digest
from tools.gradebook.record import Record

LARGE, SMALL = 1600, 700  # pixels on the longer side: for marking handwriting, and for recognizing one's own
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def keep_picture(record: Record, title: str, source: Path | str, is_reduced: bool = False) -> str:
    """Return the name of a fact with the title and both sizes, which are empty if it cannot be shown."""
    original = source.name if isinstance(source, Path) else digest(source)
    if not (name := record.get("picture of", original)):
        try:
            content = base64.b64decode(source) if isinstance(source, str) else source.read_bytes()
            small, large = (_address(content, 10**5 if is_reduced else pixels) for pixels in (SMALL, LARGE))
        except Exception:  # whatever Pillow makes of a student's file, the answer must be shown
            small = large = ""
        record.put(
            "picture", name := digest(small or title), {"title": title, "small": small, "large": large}
        )
        record.put("picture of", original, name)
    return name


def _address(content: bytes, pixels: int) -> str:
    image = Image.open(io.BytesIO(content), formats=FORMATS)
    kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
    if len(content) > pixels**2 / 16:  # about what it will take once it is reduced
        image.thumbnail((pixels, pixels), reducing_gap=1)
        upright, packed = ImageOps.exif_transpose(image).convert("RGBA"), io.BytesIO()
        on_white = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        on_white.convert("RGB").save(packed, "JPEG", quality=70)
        content, kind = packed.getvalue(), "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
