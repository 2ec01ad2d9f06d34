#!/usr/bin/env python3
"""Writes the C file that holds the program's built-in files: embed.py OUT.c NAME=PATH...

Each file becomes an array of bytes that ends in a zero. A string literal would not do: C promises
only 4,095 characters of one, and MSVC stops at 65,535.
"""
import sys
from pathlib import Path

TEMPLATE = """/* Written by harness/embed.py. */
#include "output/embedded.h"

#include <stddef.h>
#include <string.h>

{arrays}
static const struct {{
    const char *name;
    const unsigned char *text;
}} files[] = {{
{rows}}};

const char *embedded_text(const char *name) {{
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {{
        if (strcmp(files[i].name, name) == 0) {{
            return (const char *)files[i].text;
        }}
    }}
    return NULL;
}}
"""


def array(index: int, path: str) -> str:
    # The same bytes, whatever line ends the checkout has.
    data = Path(path).read_bytes().replace(b"\r\n", b"\n") + b"\0"
    lines = (",".join(map(str, data[at:at + 24])) + ",\n" for at in range(0, len(data), 24))
    return f"static const unsigned char file_{index}[] = {{\n{''.join(lines)}}};\n"


def main(out: str, *pairs: str) -> None:
    files = [pair.split("=", 1) for pair in pairs]
    arrays = "".join(array(i, path) for i, (_, path) in enumerate(files))
    rows = "".join(f'    {{"{name}", file_{i}}},\n' for i, (name, _) in enumerate(files))
    Path(out).write_text(TEMPLATE.format(arrays=arrays, rows=rows), encoding="ascii")


if __name__ == "__main__":
    main(*sys.argv[1:])
