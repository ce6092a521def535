"""A text file of addresses, one a line."""

from w3lib.encoding import html_to_unicode

from feedspiders.importers.translation import TranslatedFile, TranslatedSite
from feedspiders.site.values import check_web_url, lacks_scheme


def read_url_list(data: bytes) -> TranslatedFile:
    """Blank lines and those that start with "#" do not count."""
    found = TranslatedFile()
    for number, line in enumerate(map(str.strip, html_to_unicode(None, data)[1].splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        try:
            url = check_web_url(f"https://{line}" if lacks_scheme(line) else line)
        except ValueError as error:
            found.skipped.append(f"line {number}: {error}")
        else:
            found.sites.append(TranslatedSite("", {"url": url}, follows_all_defaults=True))
    return found
