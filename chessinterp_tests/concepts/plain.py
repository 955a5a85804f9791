"""The coded concepts in plain python-chess, square by square: the reference for the compiled code.

Each family is a function from a `View` to its ideas' values. Nothing here uses bitboard tricks or
turns the board round, so that the two versions do not share their mistakes.
"""

import chess
from chess import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK
from chess import square_distance as distance
from chess import square_file as file

from chessinterp.concepts.catalog import CODED

VALUE = {PAWN: 1, KNIGHT: 3, BISHOP: 3, ROOK: 5, QUEEN: 9, KING: 0}
CENTRE = {chess.D4, chess.E4, chess.D5, chess.E5}


class View:
    """One side's men, as sets of squares."""

    def __init__(self, board, colour):
        self.board, self.colour = board, colour
        self.step = 8 if colour else -8
        self.pawns, self.knights, self.bishops, self.rooks, self.queens = (
            set(board.pieces(kind, colour)) for kind in (PAWN, KNIGHT, BISHOP, ROOK, QUEEN)
        )
        self.king = board.king(colour)
        self.minors, self.majors = self.knights | self.bishops, self.rooks | self.queens
        self.pieces = self.minors | self.majors
        self.men = self.pieces | self.pawns | {self.king}
        self.reach = {square: set(board.attacks(square)) for square in self.men}
        self.attacks, self.pawn_attacks = self.attacks_of(self.men), self.attacks_of(self.pawns)
        self.pawn_files = {file(pawn) for pawn in self.pawns}
        self.material = sum(self.value(square) for square in self.men)
        self.bishop_colours = {shade(bishop) for bishop in self.bishops}

    def attacks_of(self, men):
        return set().union(*(self.reach[square] for square in men))

    def value(self, square):
        return VALUE[self.board.piece_type_at(square)]

    def rank(self, square):
        """0 for this side's first rank."""
        return chess.square_rank(square) if self.colour else 7 - chess.square_rank(square)

    def pawn_could_attack(self, square):
        return any(apart(p, square) == 1 and self.rank(p) < self.rank(square) for p in self.pawns)

    def on_king_wing(self, square):
        return (file(square) < 4) == (file(self.king) < 4)


def apart(a, b):
    return abs(file(a) - file(b))


def shade(square):
    return (file(square) + chess.square_rank(square)) % 2


def from_edge(square):
    rank = chess.square_rank(square)
    return min(file(square), 7 - file(square), rank, 7 - rank)


def material(us, them):
    def surplus(kind):
        return len(getattr(us, kind)) - len(getattr(them, kind))

    pair = len(us.bishop_colours) == 2
    return {
        "material": us.material,
        "pawns": len(us.pawns),
        "knights": len(us.knights),
        "bishops": len(us.bishops),
        "rooks": len(us.rooks),
        "queens": len(us.queens),
        "minor_pieces": len(us.minors),
        "major_pieces": len(us.majors),
        "pieces": len(us.pieces),
        "non_pawn_material": us.material - len(us.pawns),
        "bishop_pair": pair,
        "rook_pair": len(us.rooks) >= 2,
        "exchange_up": surplus("rooks") > 0 > surplus("minors"),
        "queen_for_pieces": surplus("queens") > 0 > surplus("rooks") + surplus("minors"),
        "bishop_for_knight": surplus("bishops") > 0 > surplus("knights"),
        "piece_for_pawns": surplus("minors") > surplus("majors") == 0 > surplus("pawns"),
        "mating_material": bool(us.majors or pair or (us.bishops and us.knights)),
        "lone_king": len(us.men) == 1,
        "material_gap": abs(us.material - them.material),
        "opposite_coloured_bishops": len(us.bishops) == len(them.bishops) == 1
        and us.bishop_colours != them.bishop_colours,
    }


def placement(us, them):
    def outpost(s):
        return 3 <= us.rank(s) <= 5 and s in us.pawn_attacks and not them.pawn_could_attack(s)

    sheltered = {s for s in us.minors if s + us.step in us.pawns}
    unobstructed = [file(s) for s in us.rooks if file(s) not in us.pawn_files]
    partners = [(a, b) for a in us.rooks for b in us.rooks & us.reach[a]]
    return {
        "knight_centralisation": sum(map(from_edge, us.knights)),
        "bishop_centralisation": sum(map(from_edge, us.bishops)),
        "queen_centralisation": sum(map(from_edge, us.queens)),
        "king_centralisation": from_edge(us.king),
        "king_file_centralisation": min(file(us.king), 7 - file(us.king)),
        "king_advancement": us.rank(us.king),
        "knight_advancement": sum(map(us.rank, us.knights)),
        "bishop_advancement": sum(map(us.rank, us.bishops)),
        "rook_advancement": sum(map(us.rank, us.rooks)),
        "queen_advancement": sum(map(us.rank, us.queens)),
        "undeveloped_minors": sum(us.rank(s) == 0 for s in us.minors),
        "knights_on_rim": sum(file(s) in (0, 7) for s in us.knights),
        "knight_outposts": sum(map(outpost, us.knights)),
        "bishop_outposts": sum(map(outpost, us.bishops)),
        "minors_behind_pawns": len(sheltered),
        "fianchettoed_bishops": sum(
            us.rank(s) == 1 and file(s) in (1, 6) for s in sheltered & us.bishops
        ),
        "long_diagonal_bishops": sum(us.rank(s) in (file(s), 7 - file(s)) for s in us.bishops),
        "bad_bishop_pawns": sum({shade(s)} == us.bishop_colours for s in us.pawns),
        "rooks_on_open_files": sum(f not in them.pawn_files for f in unobstructed),
        "rooks_on_half_open_files": sum(f in them.pawn_files for f in unobstructed),
        "rooks_on_seventh": sum(us.rank(s) == 6 for s in us.rooks),
        "rooks_in_corners": sum(us.rank(s) == 0 and file(s) in (0, 7) for s in us.rooks),
        "central_rooks": sum(file(s) in (3, 4) for s in us.rooks),
        "connected_rooks": any(us.rank(a) == us.rank(b) for a, b in partners),
        "doubled_rooks": any(file(a) == file(b) for a, b in partners),
        "invading_pieces": sum(us.rank(s) >= 4 for s in us.pieces),
        "king_wing_pieces": sum(map(us.on_king_wing, us.pieces)),
    }


def mobility(us, them):
    moves = {s: us.reach[s] - us.men for s in us.pieces}
    return {
        "mobility": sum(map(len, moves.values())),
        "knight_mobility": sum(len(moves[s]) for s in us.knights),
        "bishop_mobility": sum(len(moves[s]) for s in us.bishops),
        "rook_mobility": sum(len(moves[s]) for s in us.rooks),
        "queen_mobility": sum(len(moves[s]) for s in us.queens),
        "safe_mobility": sum(len(targets - them.attacks) for targets in moves.values()),
        "forward_mobility": sum(us.rank(to) > us.rank(s) for s in moves for to in moves[s]),
        "restricted_pieces": sum(targets <= them.attacks for targets in moves.values()),
        "king_mobility": len(us.reach[us.king] - us.men - them.attacks),
        "mobile_pawns": sum(us.board.piece_at(s + us.step) is None for s in us.pawns),
    }


def _reach_from(board, square, kind):
    """What a piece of this kind would attack from the square."""
    imagined = chess.BaseBoard.copy(board)
    imagined.set_piece_at(square, chess.Piece(kind, chess.WHITE))
    return set(imagined.attacks(square))


def king_safety(us, them):
    board, king, target = us.board, us.king, them.king
    checking = {kind: _reach_from(board, target, kind) for kind in (KNIGHT, BISHOP, ROOK, QUEEN)}
    checks = {to for s in us.pieces for to in us.reach[s] & checking[board.piece_type_at(s)]}
    at_home = us.rank(king) == 0
    home_rooks = [file(s) for s in us.rooks if us.rank(s) == 0]
    shut_in = any(f < file(king) if file(king) < 4 else f > file(king) for f in home_rooks)
    flights = us.reach[king] - us.men - them.attacks
    files = sorted((file(king), file(target)))
    return {
        "pawn_shield": sum(
            apart(s, king) <= 1 and us.rank(s) - us.rank(king) in (1, 2) for s in us.pawns
        ),
        "king_open_files": sum(abs(f - file(king)) <= 1 for f in set(range(8)) - us.pawn_files),
        "king_exposure": len(_reach_from(board, king, QUEEN) - us.men - them.men),
        "king_defenders": sum(distance(s, king) <= 2 for s in us.pieces),
        "king_weak_squares": len((us.reach[king] & them.attacks) - us.attacks_of(us.men - {king})),
        "king_pawn_distance": min((distance(s, king) for s in us.pawns), default=8),
        "castled_king": at_home and file(king) not in (3, 4) and not shut_in,
        "weak_back_rank": at_home
        and all(us.rank(s) == 0 for s in flights)
        and all(us.rank(s) > 0 for s in us.majors)
        and bool(them.majors),
        "king_attackers": sum(
            not us.reach[s].isdisjoint(them.reach[target] | {target}) for s in us.pieces
        ),
        "king_zone_pressure": sum(distance(s, target) <= 2 for s in us.attacks),
        "safe_checks": len(checks - us.men - them.attacks),
        "pawn_storm": sum(
            apart(s, target) <= 1 and 1 <= us.rank(target) - us.rank(s) <= 4 for s in us.pawns
        ),
        "queen_tropism": sum(7 - distance(s, target) for s in us.queens),
        "knight_tropism": sum(7 - distance(s, target) for s in us.knights),
        "majors_facing_king": sum(apart(s, target) <= 1 for s in us.majors),
        "opposite_wing_kings": files[0] <= 2 and files[1] >= 5,
        "king_distance": distance(king, target),
    }


def pawn_structure(us, them):
    def ahead(pawn, pawns, files_apart):
        return sum(apart(s, pawn) == files_apart and us.rank(s) > us.rank(pawn) for s in pawns)

    def runs_away(pawn):
        promotion = chess.square(file(pawn), 7 if us.colour else 0)
        return distance(them.king, promotion) - 1 > 7 - max(us.rank(pawn), 2)

    neighbours = {p: [s for s in us.pawns if apart(s, p) == 1] for p in us.pawns}
    helpers = {p: sum(us.rank(s) <= us.rank(p) for s in neighbours[p]) for p in us.pawns}
    unopposed = {p for p in us.pawns if not ahead(p, them.pawns, 0)}
    passers = {p for p in unopposed if not ahead(p, them.pawns, 1)}
    return {
        "passed_pawns": len(passers),
        "passer_advancement": sum(map(us.rank, passers)),
        "leading_passer_rank": max(map(us.rank, passers), default=0),
        "protected_passers": len(passers & us.pawn_attacks),
        "connected_passers": sum(not passers.isdisjoint(neighbours[p]) for p in passers),
        "blockaded_passers": sum(p + us.step in them.men for p in passers),
        "runaway_passers": sum(map(runs_away, passers)),
        "escorted_passers": sum(distance(p, us.king) == 1 for p in passers),
        "rooks_behind_passers": sum(ahead(s, passers, 0) > 0 for s in us.rooks),
        "candidate_passers": sum(
            not ahead(p, us.pawns, 0) and helpers[p] >= ahead(p, them.pawns, 1)
            for p in unopposed - passers
        ),
        "isolated_pawns": sum(not neighbours[p] for p in us.pawns),
        "doubled_pawns": len(us.pawns) - len(us.pawn_files),
        "backward_pawns": sum(
            p + us.step in them.pawn_attacks for p in us.pawns if neighbours[p] and not helpers[p]
        ),
        "pawn_islands": sum(f - 1 not in us.pawn_files for f in us.pawn_files),
        "chained_pawns": len(us.pawns & us.pawn_attacks),
        "phalanx_pawns": sum(us.rank(p) in map(us.rank, neighbours[p]) for p in us.pawns),
        "pawn_advancement": sum(us.rank(p) - 1 for p in us.pawns),
        "unmoved_pawns": sum(us.rank(p) == 1 for p in us.pawns),
        "pawns_on_seventh": sum(us.rank(p) == 6 for p in us.pawns),
        "central_pawns": sum(file(p) in (3, 4) for p in us.pawns),
        "rook_pawns": sum(file(p) in (0, 7) for p in us.pawns),
        "king_wing_pawns": sum(map(us.on_king_wing, us.pawns)),
        "outside_majority": sum(not them.on_king_wing(p) for p in us.pawns)
        > sum(not them.on_king_wing(p) for p in them.pawns),
        "pawn_tension": sum(
            bool(a.reach[p] & b.pawns) for a, b in ((us, them), (them, us)) for p in a.pawns
        ),
        "rammed_pawns": sum(p + us.step in them.pawns for p in us.pawns),
        "open_files": 8 - len(us.pawn_files | them.pawn_files),
    }


def _x_rays(us, them):
    """Each (line piece of ours, man that it attacks, man of theirs directly behind that one)."""
    occupied = us.men | them.men
    for piece in us.pieces - us.knights:
        for front in us.reach[piece] & occupied:
            for back in them.men.intersection(chess.SquareSet.ray(piece, front)):
                if occupied.intersection(chess.SquareSet.between(piece, back)) == {front}:
                    yield piece, front, back


def threats(us, them):
    def en_prise(s):
        attackers = [them.value(a) for a in them.men - {them.king} if s in them.reach[a]]
        return s in hanging or any(value < us.value(s) for value in attackers)

    hanging = (us.men & them.attacks) - us.attacks
    targets, prizes = them.pieces | {them.king}, them.majors | {them.king}
    x_rays = list(_x_rays(us, them))
    pushed = [p + us.step for p in us.pawns if us.board.piece_at(p + us.step) is None]
    return {
        "hanging_pieces": len(us.pieces & hanging),
        "hanging_pawns": len(us.pawns & hanging),
        "loose_pieces": len(us.pieces - us.attacks),
        "attacked_pieces": len(us.pieces & them.attacks),
        "attacked_queen": bool(us.queens & them.attacks),
        "material_en_prise": max(map(us.value, filter(en_prise, us.men & them.attacks)), default=0),
        "pinned_men": sum(us.board.is_pinned(us.colour, s) for s in us.men - {us.king}),
        "pawn_threats": len(them.pieces & us.pawn_attacks),
        "minor_threats": len(them.majors & us.attacks_of(us.minors)),
        "pawn_push_threats": sum(
            any(apart(p, s) == 1 and us.rank(s) == us.rank(p) + 1 for p in pushed)
            for s in them.pieces
        ),
        "forks": sum(len(us.reach[s] & targets) >= 2 for s in us.pieces | us.pawns),
        "skewers": len({s for s, front, back in x_rays if front in targets and back in prizes}),
        "discovered_checks": sum(
            front in us.men and back == them.king for _, front, back in x_rays
        ),
        "batteries": sum(bool(us.reach[s] & us.queens) for s in us.rooks | us.bishops),
    }


def space(us, them):
    room = {s for p in us.pawns for s in range(file(p), 64, 8) if 0 < us.rank(s) < us.rank(p)}
    front_line = [s for s in chess.SQUARES if us.rank(s) in (2, 3) and 0 < file(s) < 7]
    weak_colours = them.bishop_colours - us.bishop_colours
    return {
        "space": sum(2 <= file(s) <= 5 for s in room - them.pawn_attacks),
        "centre_control": len(us.attacks & CENTRE),
        "centre_occupation": len(us.men & CENTRE),
        "board_control": len(us.attacks),
        "far_half_control": sum(us.rank(s) >= 4 for s in us.attacks),
        "king_wing_control": sum(map(them.on_king_wing, us.attacks - them.attacks)),
        "advanced_pawns": sum(us.rank(p) >= 4 for p in us.pawns),
        "holes": sum(not us.pawn_could_attack(s) for s in front_line),
        "weak_colour_squares": sum(
            us.rank(s) < 4 and shade(s) in weak_colours for s in them.attacks
        ),
        "contested_squares": len(us.attacks & them.attacks),
        "closed_centre": {3, 4} <= {file(p) for p in us.pawns if p + us.step in them.pawns},
    }


def phase(us, them):
    kinds = [us.board.piece_type_at(s) for s in us.pieces | them.pieces]
    files = us.pawn_files | them.pawn_files
    return {
        "phase": sum({ROOK: 2, QUEEN: 4}.get(kind, 1) for kind in kinds),
        "total_men": len(us.men) + len(them.men),
        "total_pawns": len(us.pawns) + len(them.pawns),
        "total_material": us.material + them.material,
        "queens_off": QUEEN not in kinds,
        "endgame": all(side.material - len(side.pawns) <= 13 for side in (us, them)),
        "pawn_endgame": not kinds,
        "minor_piece_endgame": bool(kinds) and set(kinds) <= {KNIGHT, BISHOP},
        "rook_endgame": set(kinds) == {ROOK},
        "queen_endgame": set(kinds) == {QUEEN},
        "pawns_on_both_wings": bool(files & {0, 1, 2} and files & {5, 6, 7}),
    }


FAMILIES = (material, placement, mobility, king_safety, pawn_structure, threats, space, phase)


def plain_concepts(board, perspective):
    """The 292 values, in the catalog's order."""
    us, them = View(board, perspective), View(board, not perspective)
    own, their = {}, {}
    for family in FAMILIES:
        own |= family(us, them)
        their |= family(them, us)
    values = {"own": own, "both": own, "their": their}
    values["difference"] = {idea: own[idea] - their[idea] for idea in own}
    return [int(values[concept.side][concept.idea]) for concept in CODED]
