"""An XBoard engine that plays its first legal move, with any features, and strict about them."""

import argparse
import sys
import time

import chess

parser = argparse.ArgumentParser()
parser.add_argument("--features", default="ping=1 setboard=1 done=1", help="lines split by ;")
parser.add_argument("--pause", type=float, default=0, help="seconds after each line of features")
parser.add_argument("--load", type=float, default=0, help="seconds after its first line")
parser.add_argument("--answer", default="move {uci}", help="lines split by ;")
parser.add_argument("--at", type=int, help="the one move of a game that gets --answer")
parser.add_argument("--record", help="a file for all that it is told")
parser.add_argument(
    "--scores", choices=["own", "white", "hopeful", "eager"], help="of the material"
)
parser.add_argument("--waits", action="store_true", help="for a reply to each line of features")
parser.add_argument("--ignores", default="", help="a command")
parser.add_argument("--refuses", default="", help="a command")
args = parser.parse_args()


def say(text):
    print(text.replace(";", "\n"), flush=True)


def has(feature):
    return f"{feature}=1" in args.features


class Mock:
    def __init__(self):
        self.board, self.forced, self.editing, self.searches = chess.Board(), False, None, 0
        self.nodes = 5000

    def think(self):
        board = self.board
        self.searches += 1
        move = min(board.legal_moves, key=lambda move: (not board.is_castling(move), move.uci()))
        answer = args.answer if args.at in (None, self.searches) else "move {uci}"
        if args.scores:
            say(f"1\t{self.score()}\t0\t{self.nodes}\t{move}")
        say(answer.format(uci=move.uci(), san=board.san(move), fen=board.epd()))
        if "{uci}" in answer or "{san}" in answer:
            board.push(move)

    def score(self):
        men = self.board.piece_map().values()
        lead = sum(100 * man.piece_type * (1 if man.color else -1) for man in men)
        own = lead if self.board.turn else -lead
        return {
            "white": lead,
            "own": own,
            "hopeful": own + 900,
            "eager": lead + (300 if self.board.turn else -300),
        }[args.scores]

    def take(self, word):
        try:
            move = self.board.parse_san(word)
        except ValueError:
            say(f"Illegal move: {word}")
            return
        in_san = has("san") or (self.board.chess960 and self.board.is_castling(move))
        assert word.rstrip("+#") == (self.board.san(move).rstrip("+#") if in_san else move.uci())
        self.board.push(move)
        if not self.forced:
            self.think()

    def edit(self, word):
        if word == "#":
            self.board.clear_board()
        elif word == "c":
            self.editing = str.lower
        elif word == ".":
            self.editing, self.board.ep_square = None, None
            self.board.castling_rights = chess.BB_CORNERS
        else:
            piece = chess.Piece.from_symbol(self.editing(word[0]))
            self.board.set_piece_at(chess.parse_square(word[1:]), piece)

    def obey(self, words):
        match words:
            case [word] if self.editing:
                self.edit(word)
            case [word, *_] if word == args.ignores:
                pass
            case [word, *_] if word in (args.refuses, "isready"):
                say(f"Error (unknown command): {word}")
            case ["nps", nodes]:
                self.nodes = int(nodes)
            case ["protover", _]:
                for line in filter(None, args.features.split(";")):
                    say(f"feature {line}")
                    time.sleep(args.pause)
                    assert not args.waits or sys.stdin.readline().startswith("accepted")
            case ["ping", number]:
                assert has("ping")
                say(f"pong {number}")
            case ["new"]:
                self.__init__()
            case ["variant", "fischerandom"]:
                self.board.chess960 = True
            case ["force"]:
                self.forced = True
            case ["go"]:
                self.forced = False
                self.think()
            case ["setboard", *fen]:
                assert has("setboard")
                self.board.set_fen(" ".join(fen))
            case ["edit"]:
                self.editing = str.upper
            case ["usermove", word]:
                assert has("usermove")
                self.take(word)
            case [word] if word[-1] in "12345678O+#" or word[:-1][-1:] in tuple("18="):
                assert not has("usermove")
                self.take(word)
            case ["quit"]:
                sys.exit()


mock = Mock()
say("A mock")
time.sleep(args.load)
for line in sys.stdin:
    if args.record:
        with open(args.record, "a", encoding="utf-8") as file:  # noqa: PTH123
            file.write(line)
    mock.obey(line.split())
