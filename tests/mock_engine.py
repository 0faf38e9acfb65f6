"""A seeded UCI and USI engine that plays random legal moves, and misbehaves on request.

A fault strikes only in real games, unless `--in-probe` is given, so the checks before a run pass.
"""

import argparse
import os
import random
import sys
import time
from pathlib import Path

sys.modules.setdefault("numpy", None)  # rsshogi would import it, which triples the start-up

PROBE_POSITIONS = ("r1bq1rk1/1pp1bpp1", "8/5pk1/8/r7", "ln1gk2nl/1r1s1sg2")

parser = argparse.ArgumentParser()
parser.add_argument("--title", default="Mock")
parser.add_argument("--fault", default="", help="several may be given with commas")
parser.add_argument("--at", type=int, default=2, help="on which of its moves in a game")
parser.add_argument("--chance", type=float, default=1, help="that the fault strikes in a game")
parser.add_argument("--in-probe", action="store_true")
parser.add_argument("--say", help="its answer under the fault `say`")
parser.add_argument("--script", default="", help="moves to play, by ply")
parser.add_argument("--resign", type=float, default=0, help="chance a move; shogi only")
parser.add_argument("--resign-at", type=int, help="on which of its moves")
parser.add_argument("--sleep", type=float, default=0, help="seconds a move")
parser.add_argument("--use", type=float, default=0, help="share of its clock to sleep for")
parser.add_argument("--think", help="in the check too: seconds, or such as 0.5*byoyomi")
parser.add_argument("--busy", action="store_true", help="it thinks on a CPU, and does not sleep")
parser.add_argument("--margin", type=float, default=0, help="seconds that it takes off --think")
parser.add_argument("--below", type=int, help="it gives --say with fewer pieces on a chess board")
parser.add_argument("--reply", nargs=2, default=(), help="to a `setoption` that ends so, this line")
parser.add_argument("--encoding", default="utf-8", help="of its options")
parser.add_argument("--ready-after", type=float, default=0)
parser.add_argument("--info", default="score cp 0", help="its info lines, split by semicolons")
parser.add_argument("--option", action="append", default=[], help="an option to advertise")
parser.add_argument("--only", help="the one protocol that it speaks")
parser.add_argument("--seed", default="")
parser.add_argument("--record", help="a file for all that it is told")
parser.add_argument("--broken-while", help="the fault hits each search while this file exists")
parser.add_argument("--down", help="a file by which its next start after a crash fails")
args = parser.parse_args()
if args.down:
    was_down = Path(args.down).exists() and Path(args.down).read_bytes()
    Path(args.down).write_bytes(b"")
    if was_down:
        sys.exit("the GPU is not free yet")
out = sys.stdout.buffer


def say(text):
    out.write((text if isinstance(text, bytes) else text.encode()) + b"\n")
    out.flush()


def think(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        if not args.busy:
            time.sleep(max(0, end - time.monotonic()))


def hang():
    while True:
        time.sleep(60)


class Position:
    """Plays only the moves that are new since the last `position`."""

    def __init__(self, dialect, start):
        self.dialect, self.start, self.moves = dialect, start, []
        text = None if start == ["startpos"] else " ".join(start[1:])
        if dialect == "uci":
            import chess

            self.board = chess.Board(text or chess.STARTING_FEN)
        else:
            from rsshogi.core import Board

            self.board = Board(text)

    def extend(self, moves):
        for move in moves[len(self.moves) :]:
            (self.board.push_uci if self.dialect == "uci" else self.board.apply_usi)(move)
            self.moves.append(move)

    def legal(self):
        moves = self.board.legal_moves
        return sorted(map(str, moves if self.dialect == "uci" else moves()))

    def clock(self):
        if self.dialect == "uci":
            return "w" if self.board.turn else "b"
        return "b" if self.board.turn.is_black() else "w"


class Mock:
    def __init__(self):
        self.dialect, self.line, self.position = "uci", ["startpos"], None
        self.searches, self.fault, self.held, self.warm = 0, "", None, False

    def new_game(self):
        self.searches = 0
        if self.fault == "late":
            say("bestmove 9a9a")
        if self.fault == "exit-between":
            sys.exit(0)

    def locate(self, words):
        split = words.index("moves") if "moves" in words else len(words)
        start, moves = words[:split], words[split + 1 :]
        old = self.position
        if not (old and old.start == start and old.moves == moves[: len(old.moves)]):
            self.position = Position(self.dialect, start)
        self.position.extend(moves)
        return self.position

    def go(self, words):
        position, text = self.locate(self.line), " ".join(self.line)
        probing = any(start in text for start in PROBE_POSITIONS)
        self.searches += 1
        given = dict(zip(words, words[1:], strict=False))  # noqa: RUF007
        lot = random.Random(args.seed + text)
        move = lot.choice(position.legal())
        if not probing:
            script = args.script.split()
            move = script[len(position.moves)] if len(position.moves) < len(script) else move
            if lot.random() < args.resign or self.searches == args.resign_at:
                move = "resign"
        strikes = self.searches == args.at and random.random() < args.chance
        strikes = args.in_probe if probing else strikes
        if Path(args.broken_while).exists() if args.broken_while else strikes:
            self.fault = random.choice(args.fault.split(","))
            move = self.misbehave(given) or move
        side = position.clock()
        clock = int(given.get(f"{side}time", 0)) * args.use
        clock += int(given.get(f"{side}inc", 0)) * 0.5 * bool(args.use)
        time.sleep(0 if probing and not args.in_probe else args.sleep + clock / 1000)
        if args.think:
            share, _, word = args.think.partition("*")
            think(float(share) * (int(given.get(word, 0)) / 1000 if word else 1) - args.margin)
        if args.below and len(position.board.piece_map()) < args.below:
            move = args.say
        for info in args.info.split(";"):
            say(f"info depth {given.get('depth', 1)} nodes {given.get('nodes', 1)} {info}")
        answer = f"bestmove {move}"
        if any("Ponder" in option for option in args.option) and not probing:
            after = [*self.line, *["moves"] * ("moves" not in self.line), move]
            if replies := self.locate(after).legal():
                same = random.Random(args.seed + " ".join(after)).choice(replies)
                answer += f" ponder {same if lot.random() < 0.5 else replies[0]}"
        if "ponder" in words:
            self.held = answer
        else:
            say(answer)

    def misbehave(self, given):
        match self.fault:
            case "crash":
                print("assertion failed in search", file=sys.stderr, flush=True)
                if args.down:
                    Path(args.down).write_bytes(b"down")
                os._exit(3)
            case "crash-pipe-open":
                import subprocess

                subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                os._exit(3)
            case "hang":
                import signal

                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                hang()
            case "say":
                return args.say or " "
            case "slow":
                time.sleep(1.5)
            case "junk":
                say(b"\xff\xfe\x80 junk\r\n\r\n\x1b[1;31minfo string bestmove a1a1\x1b[0m\r")
                out.write(b"\x1b[0m")
            case "flood":
                out.write(b"info depth 1 currmove e2e4 currmovenumber 1\n" * 200_000)
                sys.stderr.write("noise\n" * 500_000)
            case "endless":
                while True:
                    out.write(b"x" * 65536)
            case "shallow":
                given.update(nodes=20, depth=1)
            case "cold" if not self.warm:
                self.warm = True
                time.sleep(5)
            case "no-nodes" if "nodes" in given:
                given["nodes"] = 300_000
            case "deep":
                given.update(nodes=10**9, depth=60)
        return None

    def run(self):
        sys.stdin.reconfigure(encoding=args.encoding)
        for line in sys.stdin:
            if args.record:
                with open(args.record, "a", encoding="utf-8") as file:  # noqa: PTH123
                    file.write(line)
            match line.split():
                case ["uci" | "usi" as dialect] if args.only in (None, dialect):
                    self.dialect = dialect
                    Position(dialect, ["startpos"])  # imports its rules off the clock
                    say(f"id name {args.title}")
                    for option in args.option:
                        say(f"option name {option}".encode(args.encoding))
                    say(f"{self.dialect}ok")
                case ["uci" | "usi" as dialect]:
                    say(f"Error (unknown command): {dialect}")
                case ["isready"]:
                    if args.fault == "no-network":
                        say("info string ERROR: cannot load nn.bin")
                        sys.exit(1)
                    time.sleep(args.ready_after)
                    self.searches = 0
                    say("readyok")
                case ["ucinewgame"] | ["gameover", _]:
                    self.new_game()
                case ["setoption", *_] if args.reply and line.strip().endswith(args.reply[0]):
                    say(args.reply[1])
                case ["position", *words]:
                    self.line = words
                case ["go", *words]:
                    self.go(words)
                case ["ponderhit" | "stop"] if self.held:
                    say(self.held)
                    self.held = None
                case ["quit"] if args.fault != "immortal":
                    return
        if args.fault == "immortal":
            hang()


Mock().run()
