"""Reports in a real browser, each in a frame that a script outside resizes and measures."""

import html
import json
import os
import re
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.helpers import needs
from tests.views.support import HOSTILE, JAPANESE, chain, ended, estimated, field, forfeit, hostile
from tourney.text.safe import printable
from tourney.views.report import render_report

pytestmark = [pytest.mark.slow, needs("chromium")]

WIDTHS = (320, 375, 830, 1200)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --no-proxy-server --hide-scrollbars --dump-dom"
)
MEASURE = """
onload = () => {
  const found = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
    all("details").forEach(details => details.open = true);
    const overflow = WIDTHS.map(width => {
      frame.style.width = width + "px";
      frame.getBoundingClientRect();
      return page.documentElement.scrollWidth - width;
    });
    found[frame.name] = {
      overflow,
      title: page.title,
      names: all("td.name bdi").map(name => name.textContent),
      bars: all("td.elo-bar circle").filter(dot => dot.getBoundingClientRect().width).length,
      active: all("script, img, iframe, object, [src], [onerror]").length,
      links: all("[href]").map(link => link.getAttribute("href")),
    };
  }
  document.body.textContent = JSON.stringify(found);
};
"""


def reports():
    long = ["W" * 200, "x" * 200]
    words = "z" * 3000
    return {
        "hostile": hostile(),
        "fifty": ended(JAPANESE, field(JAPANESE, 40)),
        "long": ended(long, chain(long), [forfeit(*long, 60, words=words, worker=words)]),
        "sprt": ended("AB", field("AB", 300), sorter="sprt", elo0=0, elo1=5),
        "estimated": estimated([("A", "B", 1)]),
    }


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """What the browser found in each report, and what it asked the server for."""
    # Without its policy, a page that relied on the policy to stop a script would be found out.
    pages = {
        f"/{name}": re.sub(r"<meta http-equiv[^>]*>", "", render_report(standings))
        for name, standings in reports().items()
    }
    frames = "".join(f'<iframe name="{path[1:]}" src="{path}"></iframe>' for path in pages)
    pages["/"] = f"<!doctype html><script>const WIDTHS = {list(WIDTHS)};{MEASURE}</script>{frames}"
    requested = set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.add(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [shutil.which("chromium"), *FLAGS.split()]
        command.append(f"--user-data-dir={tmp_path_factory.mktemp('profile')}")
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        command.append(f"http://127.0.0.1:{server.server_port}/")
        try:
            done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=180)
        finally:
            server.shutdown()
    body = re.search(r"<body>(\{.*\})</body>", done.stdout, re.DOTALL)
    assert body, done.stderr
    return json.loads(html.unescape(body[1])), requested - {*pages, "/favicon.ico"}, pages


@pytest.mark.slow
def test_no_page_is_wider_than_the_screen(visit):
    overflows = {name: found["overflow"] for name, found in visit[0].items()}
    assert len(overflows) == 5
    assert overflows == dict.fromkeys(overflows, [0] * len(WIDTHS))


def test_nothing_else_is_fetched(visit):
    found, strays, pages = visit
    assert not strays
    for name, page in found.items():
        assert set(page["links"]) <= {"data:,", "#forfeits"}
        assert not re.search(r"url\((?!#)|@import", pages[f"/{name}"])


def test_names_arrive_as_text_and_nothing_runs(visit):
    found = visit[0]
    assert found["hostile"]["names"] == [printable(name) for name in HOSTILE]
    assert found["hostile"]["title"] == f"{HOSTILE[0]}: Certified"
    assert not any(page["active"] for page in found.values())


def test_every_engine_of_fifty_is_drawn(visit):
    assert sorted(visit[0]["fifty"]["names"]) == JAPANESE
    assert visit[0]["fifty"]["bars"] == 50
