"""The design page as a browser without scripts uses it."""

import html
import re
from html.parser import HTMLParser


class DesignPage(HTMLParser):
    """`fields` holds what the form would send, by name."""

    def __init__(self, researcher, slug, response=None):
        super().__init__()
        self.researcher, self.slug = researcher, slug
        self.path = f"/studies/{slug}/design"
        self.response = researcher.get(self.path) if response is None else response
        self.fields, self.focused, self.invalid = {}, None, None
        self._menu = self._area = None
        self.feed(self.response.text.partition('<form id="design"')[2].partition("</form>")[0])

    def __getitem__(self, name):
        return self.fields[name][-1]

    @property
    def fault(self):
        found = re.search(r'id="fault">(.*?)</span>', self.response.text, re.DOTALL)
        return found and html.unescape(found[1])

    def send(self, changes=(), files=None, **button):
        form = self.fields | dict(changes) | button
        return DesignPage(
            self.researcher, self.slug, self.researcher.post(self.path, files, **form)
        )

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name = given.get("name")
        if "autofocus" in given:
            self.focused = given["value"] if tag == "button" else name
        if "aria-invalid" in given:
            self.invalid = name
        if tag == "input" and (given.get("type") not in ("checkbox", "file") or "checked" in given):
            self.fields.setdefault(name, []).append(given.get("value", "on"))
        elif tag == "select":
            self._menu = name
        elif tag == "option" and "selected" in given:
            self.fields.setdefault(self._menu, []).append(given["value"])
        elif tag == "textarea":
            self._area, self.fields[name] = name, [""]

    def handle_data(self, data):
        if self._area:
            self.fields[self._area][0] += re.sub("\r?\n", "\r\n", data)

    def handle_endtag(self, tag):
        self._area = None
