"""The served pages in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import needs
from tests.views.support import HOSTILE, JAPANESE, ended, field, forfeit, game, session, write_log
from tests.views.web.support import BISHOPS, MATE, SCHOLAR, append, chess_records
from tourney.log import journal
from tourney.log.folder import locked, move_to_old
from tourney.log.game_records import game_id
from tourney.views.report import render_report
from tourney.views.web.server import Server

pytestmark = [pytest.mark.slow, needs("chromium")]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, folder):
    """Serves the records and gives a tab. No script may fail, and no other host be asked."""
    problems, servers, context = [], [], browser.new_context()

    def note_error(line):
        if line.type == "error" and not line.text.startswith("Failed to load resource"):
            problems.append(line.text)

    def tab(records, path):
        servers.append(server := Server(write_log(folder, records), port=0))
        server.watcher.current()
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", note_error)
        page.on("request", lambda sent: sent.url.startswith(server.url) or problems.append(sent))
        page.server = server
        page.clock.install()
        page.goto(server.url + path)
        return page

    yield tab
    context.close()
    for server in servers:
        server.close()
    assert not problems


def test_from_the_cross_table_to_a_move_by_keyboard(visit):
    page = visit(chess_records(), "")
    page.get_by_label("B against A").press("Enter")
    page.get_by_label("Ending").select_option("checkmate")
    page.wait_for_url("**ending=checkmate")
    expect(page.locator("#count")).to_contain_text("1 game in 1 round")
    page.locator("a.card:not(.other)").press("Enter")
    now = page.locator("#now")
    expect(now).to_have_text("3… Nf6")
    for key, move in (("Home", "Start"), ("ArrowRight", "1. e4"), ("End", "4. Qxf7#")):
        page.keyboard.press(key)
        expect(now).to_have_text(move)
    page.keyboard.press("t")
    page.keyboard.press("ArrowLeft")
    page.wait_for_url("**#5")
    expect(page.locator("#search-0 .pv button")).to_have_text(["3. Qh5", "g6", "4. Qf3"])
    page.get_by_role("button", name="g6").click()
    assert page.locator("#position").input_value().startswith("r1bqkbnr/pppp1p1p/2n3p1/4p2Q/")
    page.keyboard.press("Escape")
    page.wait_for_url("**#5")
    page.reload()
    expect(now).to_have_text("3. Qh5")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("Copy: Command").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "position startpos moves e2e4 e7e5 f1c4 b8c6 d1h5"
    expect(page.locator("game-board[flipped] use")).to_have_count(32)
    page.keyboard.press("o")
    expect(page.locator("h1")).to_contain_text("B v A")
    page.keyboard.press("p")
    expect(page.locator("h1")).to_contain_text("A v B")


def test_the_standings_update_and_keep_the_focus(visit, folder):
    page = visit(chess_records(), "")
    page.locator("#forfeits summary").press("Enter")
    append(folder, forfeit("C", "A", 3, "hang"))
    expect(page.locator("header")).to_contain_text("8 games", timeout=20_000)
    expect(page.locator("#forfeits summary")).to_have_count(2, timeout=20_000)
    assert "crash" in page.locator("details[open] summary:focus").inner_text()


HIDE = "Object.defineProperty(document, 'hidden', {value: true})"


@pytest.mark.parametrize(("path", "hidden"), [("", True), ("report", False)])
def test_the_server_stays_until_an_open_page_has_the_final_verdict(visit, folder, path, hidden):
    with locked(folder):
        page = visit(chess_records(), path)
        expect(page.locator("#verdict")).to_contain_text("still going")
        if hidden:  # and its own timers stand still
            with page.expect_response("**/phase"):
                page.evaluate(HIDE)
                page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
            page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
        append(folder, game("C", "A", 3, 1))
    page.server.open_pages.await_end(folder, 60)
    shown = page.inner_text("main")  # at once, as the server would now go
    assert "The run was interrupted" in shown
    assert "8 games" in shown
    assert "latest games" not in shown


def test_a_page_says_when_it_last_had_news_of_a_server_in_trouble(visit, folder):
    troubles = {
        "cannot be reached": lambda route: route.abort(),
        "says: status 502": lambda route: route.fulfill(status=502, body="Bad gateway"),
        "is not answering": lambda route: None,
    }
    with locked(folder):
        page = visit(chess_records(), "")
        banner = page.locator("#offline")
        for words, answer in troubles.items():
            with page.expect_request("**/fragments/live"):
                page.route("**/fragments/live", answer)
                page.clock.fast_forward(2000)
            if "not answering" in words:
                page.clock.fast_forward(9000)
            expect(banner).to_contain_text(re.compile(rf"{words}. The last news was at \d+:\d\d"))
            expect(page.locator("#live")).to_be_hidden()
            page.unroute_all(behavior="ignoreErrors")
            page.clock.fast_forward(2000)
            expect(banner).to_be_hidden()


def test_a_page_moves_on_from_a_damaged_log_and_from_one_that_is_replaced(visit, folder):
    page = visit(chess_records(), "")
    with (folder / journal.NAME).open("ab") as file:
        file.write(b"junk\n")
    page.reload()
    expect(page.locator("h1")).to_have_text("The log cannot be read")
    for title in ("second", "third"):
        move_to_old(folder)
        write_log(folder, [session("XY") | {"title": title}])
        page.clock.fast_forward(2000)
        expect(page).to_have_title(f"Standings · {title}")


def copies(page):
    return [page.input_value(f"#{name}") for name in ("position", "command", "link")]


def test_a_pv_stays_on_the_board_and_is_what_is_copied(visit, folder):
    records = [session("AB", conditions={"chess960": True}), game("A", "B", 0, 1) | SCHOLAR]
    page = visit(records, f"games/{MATE}?engine=A#7")
    page.get_by_role("button", name="Qxe5+").click()
    page.keyboard.press("f")
    before = fen, command, link = copies(page)
    assert fen.startswith("r1bqkb1r/pppp1ppp/2n2n2/4Q3/")
    assert command.startswith("setoption name UCI_Chess960 value true\nposition ")
    assert command.endswith(" moves e2e4 e7e5 f1c4 b8c6 d1h5 g8f6 h5e5")
    append(folder, game("B", "A", 0, 0))
    page.clock.fast_forward(2000)
    expect(page.locator("#other-game")).to_be_visible()
    assert copies(page) == before
    page.goto(link)
    expect(page.locator("#now")).to_have_text("4. Qxe5+ in the PV")
    expect(page.locator(".pv .shown")).to_have_text("4. Qxe5+")
    expect(page.locator("game-board.variation[flipped]")).to_be_visible()
    assert copies(page) == before


def test_on_a_phone_the_board_and_the_move_stay_whole_on_the_screen(visit):
    moves = BISHOPS | {"pvs": "= 3a2b,=,="}
    page = visit(
        [session("AB", "shogi"), game("A", "B", 0, 1, kind="shogi") | moves], f"games/{MATE}#3"
    )
    page.emulate_media(color_scheme="dark")
    for width, height in ((360, 640), (740, 360)):
        page.set_viewport_size({"width": width, "height": height})
        for move in (page.locator("[data-ply='3']"), page.locator(".pv button").first):
            move.click()
            for part in ("game-board", "#now"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            assert page.locator("#now").evaluate("now => now.scrollWidth <= now.clientWidth")
    expect(page.locator("#now .mark")).to_have_css("color", "rgb(17, 17, 17)")
    expect(page.locator("#now .mark")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_forty_engines_keep_their_names_and_headings_on_a_phone_and_in_print(browser):
    long = "MY-ENGINE-2026-12-01-NNUE-BIG-LR0.002-EPOCH{}00-AVX2-BMI2"
    names = ["MY-ENGINE-1.0", *map(long.format, range(1, 40))]
    page = browser.new_page()
    page.set_content(render_report(ended(names, field(names, 60, reach=12))))
    page.set_viewport_size({"width": 360, "height": 640})
    page.locator(".ranking tbody tr").nth(30).scroll_into_view_if_needed()
    expect(page.locator(".ranking thead")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#cross-table thead th", has_text="EPOCH3900…")).to_have_count(1)
    is_whole = """names => names.length == 40 && names.every(name => {
        const [text, room] = [name, name.closest("svg")].map(each => each.getBoundingClientRect());
        return text.right <= room.right + 1 && text.height <= room.height / 40 + 1;
    })"""
    assert page.locator(".diagram bdi").evaluate_all(is_whole)
    page.set_viewport_size({"width": 718, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.locator(".diagram bdi").evaluate_all(is_whole)
    assert page.locator("#open-pairs").bounding_box()["height"] < 1000
    assert "Score need not follow the order" in page.inner_text("#ranking")


def test_a_shogi_board_has_its_pieces_in_hand(visit):
    records = [session("AB", "shogi"), game("A", "B", 0, 1, kind="shogi") | BISHOPS]
    page = visit(records, f"games/{MATE}#4")
    in_hand = page.locator("game-board g:has(> .hand) .kanji")
    expect(in_hand).to_have_text(["角", "角"])
    expect(page.locator("game-board .kanji")).to_have_count(40)
    page.keyboard.press("ArrowLeft")
    expect(in_hand).to_have_text(["角"])
    expect(page.locator("game-board .promoted")).to_have_text("馬")


def test_the_report_in_print_has_every_column_and_what_was_closed(visit):
    names = [f"Stockfish-dev-2025{n:04}-aaaa1111-x86-64-avx2" for n in range(24)]
    page = visit([session(names), *(forfeit(name, names[0], 0) for name in names[1:])], "report")
    page.set_viewport_size({"width": 718, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    cells = page.locator(".matrix td")
    assert cells.evaluate_all("all => all.every(td => td.getBoundingClientRect().right <= 718)")
    assert cells.count() > 2 * 24 * 24
    assert page.locator("details pre").first.evaluate("each => each.checkVisibility()")


def test_no_page_is_wider_than_a_phone_and_no_name_runs(visit):
    names = [HOSTILE[0], HOSTILE[1], "W" * 200, *JAPANESE[:9]]
    games = [forfeit(name, names[0], 0, words=name) for name in names[1:]]
    page = visit([session(names), *games], "")
    root = page.url
    page.set_viewport_size({"width": 320, "height": 640})
    for path in ("", "games", "report", f"games/{game_id(names[2], names[0], 0)}"):
        page.goto(root + path)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path
        assert page.title() != "hit"
