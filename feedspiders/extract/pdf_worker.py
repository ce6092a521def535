"""A program of its own: it reads a PDF from its input, and prints its pages' texts or its fault as JSON.

Its arguments are the most pages, seconds of CPU and bytes of memory. It imports nothing of ours, and so starts quickly.
"""

import json
import resource
import sys
from contextlib import suppress

import pypdfium2


def read(body: bytes, most_pages: int) -> dict[str, object]:
    try:
        document = pypdfium2.PdfDocument(body)
        if len(document) > most_pages:
            return {"fault": "long"}
        texts = []
        for page in document:
            texts.append(page.get_textpage().get_text_range())
            page.close()
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return {"fault": "encrypted" if is_locked else "damaged"}
    return {"pages": texts}


if __name__ == "__main__":
    pages, seconds, memory = map(int, sys.argv[1:])
    for limit, most in ((resource.RLIMIT_CPU, seconds), (resource.RLIMIT_AS, memory), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError):  # The system's own limit is lower, or it has none of this kind.
            resource.setrlimit(limit, (most, most))
    json.dump(read(sys.stdin.buffer.read(), pages), sys.stdout)
