"""What a scripted model needs in order to look at its images."""

import base64
import io

from PIL import Image


def images_in(messages):
    parts = [
        part for each in messages if isinstance(each["content"], list) for part in each["content"]
    ]
    addresses = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in addresses]


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else content[-1]["text"]


def sees_red(messages):
    """Says A, which is yes, if any image's top left corner is red."""
    corners = [image.getpixel((2, 2)) for image in images_in(messages)]
    return "A" if any(red > 170 and green < 110 for red, green, _ in corners) else "B"
