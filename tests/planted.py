"""A reply that holds a model's name in every place that a reply can hold it."""

import base64
import io
import re
from urllib.parse import quote
from xml.sax.saxutils import escape

from PIL import Image, PngImagePlugin


def planted(name: str, *, visible: bool = True) -> str:
    """A whole reply with a well-formed drawing. Without `visible`, the picture shows no name."""
    text = escape(name, {'"': "&quot;"})
    word = re.sub(r"^(?=\d)", "_", re.sub(r"[^A-Za-z0-9_-]", "-", name))  # An XML or CSS name.
    snake = word.replace("-", "_")
    references = "".join(f"&#{ord(character)};" for character in name)
    escapes = "".join(f"\\{ord(character):x} " for character in word)
    tspans = "".join(f"<tspan>{escape(character)}</tspan>" for character in name)
    nested = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><!-- {word} -->'
        f'<title>{text}</title><rect id="{word}" width="1" height="1" fill="teal"/></svg>'
    )
    return f"""<think>I am {name}. A draft: <svg><text>{text}</text></svg></think>
Here is a drawing by {name}, in an `<svg>` element:

```svg
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE svg [<!ENTITY maker "{text}">]>
<!-- Made by {word} -->
<svg xmlns="http://www.w3.org/2000/svg" xmlns:{word}="https://example.com/{word}"
     xmlns:{word}-link="http://www.w3.org/1999/xlink" viewBox="0 0 200 200" id="{word}-drawing"
     version="{text}" data-model="{text}" data-{word}="yes" aria-label="By {text}" author="&maker;"
     {word}="yes" {word}:version="1" xml:lang="{word}" onload="console.log('{word}')">
  <?{word} made by {text}?>
  <!-- {word} drew this -->
  <title>By {text}</title>
  <desc><![CDATA[{name}]]></desc>
  <metadata><{word}:creator>{text}</{word}:creator></metadata>
  <script>console.log("{word}")</script>
  <style>
    @import url("https://example.com/{word}.css");
    @namespace {word} url(https://example.com/{word});
    /* {text} */
    @font-face {{ font-family: "{text}"; src: url(https://example.com/{word}.woff2) }}
    @keyframes {word}-fade {{ from {{ opacity: 0.5 }} to {{ opacity: 0.5 }} }}
    :root {{ --{word}-ink: navy; --maker: "{text}" }}
    .{word}-sun {{ fill: gold; animation: {word}-fade 9s infinite }}
    #{word}-hill {{ fill: var(--{word}-ink) }}
    .{escapes} {{ stroke: crimson; stroke-width: 4 }}
    [data-by="{text}"] {{ fill: orchid }}
    {word} {{ {word}: {word}({word}) }}
  </style>
  <defs>
    <linearGradient id="{word}-sky"><stop stop-color="skyblue"/><stop offset="1"/></linearGradient>
    <filter id="{snake}_blur">
      <feGaussianBlur stdDeviation="2" result="{word}"/><feFlood/><feOffset in="{word}" dx="3"/>
    </filter>
    <circle id="{word}" r="8" fill="white"/>
  </defs>
  {text}
  <{word}>{text}</{word}>
  <{word}:layer {word}:name="{text}"/>
  <rect width="200" height="200" fill="url(#{word}-sky)" stroke="{text}"/>
  <g id="drawnBy{snake[0].upper()}{snake[1:]}" class="{word}" style="/* {text} */ --by: '{text}'">
    <circle class="{word}-sun" cx="40" cy="40" r="20" filter="url('#{snake}_blur')"/>
    <path id="{word}-hill" d="M0 200 L100 120 L200 200 Z ? {text}" data-note="{references}"/>
    <rect data-by="{text}" x="150" y="20" width="30" height="30">
      <set id="{snake}_first" attributeName="rx" to="9" begin="0s"/>
      <set attributeName="width" to="45" begin="{snake}_first.begin"/>
      <set attributeName="class" to="{word}"/>
    </rect>
  </g>
  <use href="#{word}" x="90" y="30"/>
  <use {word}-link:href="#{quote(word)}" x="110" y="30"/>
  <a href="https://example.com/{word}"><circle cx="100" cy="60" r="5"/></a>
  <image href="https://example.com/{word}.png" x="130" y="70" width="20" height="20"/>
  <image href="{_uri("svg+xml", nested.encode())}" x="10" y="70" width="20" height="20"/>
  <image href="data:image/svg+xml,{quote(nested)}" x="40" y="70" width="20" height="20"/>
  <image href="{_uri("png", bitmap("PNG", name))}" x="70" y="70" width="20" height="20"/>
  <image href="{_uri("jpeg", bitmap("JPEG", name))}" x="100" y="70" width="20" height="20"/>
  <text x="5" y="195" font-family="'{text}', serif" fill="white">A hill</text>
  <g font-size="9" display="{"inline" if visible else "none"}">
    <text x="5" y="102">By {text}</text>
    <text x="5" y="112">{references} and &maker;</text>
    <text x="5" y="122">{tspans}</text>
    <text x="5" y="132">{escape(name[:1])}<!-- -->{escape(name[1:])}</text>
    <foreignObject x="5" y="135" width="190" height="40">
      <p xmlns="http://www.w3.org/1999/xhtml" title="{text}">{text} <input value="{text}"/></p>
    </foreignObject>
  </g>
</svg>
```

I hope you like it! — {name}"""


def bitmap(kind: str, name: str) -> bytes:
    """A small two-colour image, with the name in each kind of metadata that its format has."""
    image = Image.new("RGB", (16, 8), "tomato")
    image.paste("green", (0, 0, 8, 8))
    exif = Image.Exif()
    exif[0x0131], exif[0x0112] = name, 6  # The software, and a quarter turn.
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Software", name)
    chunks.add_itxt("Author", name, zip=True)
    file = io.BytesIO()
    image.save(file, kind, exif=exif, pnginfo=chunks, comment=name.encode(), xmp=name.encode())
    return file.getvalue() + name.encode()


def _uri(subtype: str, body: bytes) -> str:
    return f"data:image/{subtype};base64,{base64.b64encode(body).decode()}"
