"""Serve the marking pages of a graded set, to this computer alone. See docs/gradebook.md"""

import argparse
import json
import secrets
import sys
import webbrowser
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tools.grade import FAILURES, stop, tell
from tools.gradebook import pages
from tools.gradebook.book import Book, add_folder_arguments, open_record, with_worksheet
from tools.gradebook.marks import Marks
from tools.gradebook.record import Entry, Record

SOURCE = "the marking page"


class Server(ThreadingHTTPServer):
    def __init__(self, out: Path, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.out, self.token = out, secrets.token_hex(24)
        self.address = f"http://127.0.0.1:{self.server_port}/{self.token}/"


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        token, _, name = self.path.removeprefix("/").partition("/")
        if not secrets.compare_digest(token.encode(), self.server.token.encode()):
            return self._answer(403, "Open the address that `mark` printed.")
        try:
            with closing(Record(self.server.out)) as record:
                content = self._enter(record) if self.command == "POST" else self._page(record, name)
                record.commit()  # before the page is told
        except (*FAILURES, ValueError, TypeError, KeyError) as cause:
            return self._answer(500, f"Stopped: {cause}")
        self._answer(200 if content else 404, content or "There is no such page.")

    do_POST = do_GET

    def _page(self, record: Record, name: str) -> str:
        if name == "copying.html" and (record.out / name).exists():
            return (record.out / name).read_text(encoding="utf-8")
        book, nonce = Book(record), secrets.token_hex(16)
        record.commit()  # drawing takes a while, and must not keep an entry waiting
        if question := next((question for question in book.questions if question.name == name), None):
            html = pages.page("marking.html", book=book, question=question, nonce=nonce)
        else:
            html = "" if name else pages.overview(book, links=True)
        return pages.draw_formulas([html])[0]

    def _enter(self, record: Record) -> str:
        """Add the page's entries, and return what is now wrong with each mark."""
        posted = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        entries = [Entry(source=SOURCE, **{name: str(text) for name, text in e.items()}) for e in posted]
        record.add(entries)
        rows = {marked.row.key: marked for marked in Marks(record).rows}
        return json.dumps([rows[entry.key].marks[entry.label].problem for entry in entries])

    def _answer(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"text/{'html' if status == 200 else 'plain'}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode(errors="replace"))

    def log_message(self, *_: object) -> None:
        """Print nothing: each line would hold the token."""


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python start.py mark", description=__doc__)
    add_folder_arguments(parser)
    parser.add_argument("--port", type=int, default=0, help="(any that is free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    options = parser.parse_args(arguments)
    try:
        with closing(open_record(options.out)) as record:
            with_worksheet(record, options.worksheet, options.column)
            record.commit()
        server = Server(options.out, options.port)
    except FAILURES as cause:
        stop(cause)
    tell(f"Mark at {server.address}")
    tell(
        f'Every edit is saved at once. End with Ctrl-C, and then run: python start.py finish "{options.out}"'
    )
    if not options.no_browser:
        webbrowser.open(server.address)
    with server, suppress(KeyboardInterrupt):
        server.serve_forever()
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
