"""Name each area by the words and phrases that set its titles apart.

Names go into public comments, so a term must be earned: by several titles, over time, and never as a person's name.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from triagemap.text.words import forms, tokens

TERMS_A_NAME = 3
MAX_NAME_LENGTH = 40
MAX_TITLES_AN_AREA = 1_500
MIN_TITLES = 3
PHRASE_BONUS = 1.4
MAX_LIFT = 50
# A term is a burst, such as a wave of spam, unless it spans this share of the history.
MIN_SPAN = 0.05

_LINKS_AND_MENTIONS = re.compile(r"\S*(?:://|@|www\.|\.(?:com|org|net|io|ru|cn|xyz|top|info|app|me|gg)\b)\S*", re.I)
_BREAKS = re.compile(r"[^\w\s.:#+-]|[.:-](?!\w|:)")
_NAMEABLE = re.compile(r"[^\W\d_](?:\w|-|\+|#){1,23}")
_FILLER = """able actual add added allow appear aren available away bad behavior behaviour better bring broken bug
case cause change check close consider correct correctly create default describe description didn different doesn don
enable ensure error exception exist expected fail failure feature fix functionality getting given good got happen
hello help idea ignore implement implementation important improve incorrect incorrectly instead invalid isn issue let
like long longer look make missing multiple need new non npe offer ok old open option possible prevent problem
properly proposal provide question really related remove report reproduce request result return right run running set
shouldn show showing shown step suggestion summary support thank thing throw thrown title try trying unable unexpected
update use used user using value want way won work wrong"""
_UNTELLING = frozenset(form for word in (*_FILLER.split(), *ENGLISH_STOP_WORDS) for form in forms(word))

Term = tuple[str, ...]


class Title(NamedTuple):
    text: str
    area: int


class _Use(NamedTuple):
    place: int
    spelling: str


def name_areas(titles: Sequence[Title], area_count: int, people: Collection[str]) -> list[str]:
    """One name an area, all different. Titles come in filing order."""
    titles = list({title.text.casefold(): title for title in reversed(titles)}.values())[::-1]  # Copies count once.
    uses = _uses_by_area(titles, area_count, {person.lower() for person in people})
    sizes = Counter(title.area for title in titles)
    everywhere = Counter[Term]()
    for area, terms in enumerate(uses):
        everywhere.update({term: len(found) * _step(sizes[area]) for term, found in terms.items()})

    def score(area: int, term: Term) -> float:
        """High for a term that is both common here and rare elsewhere."""
        here = len(uses[area][term]) * _step(sizes[area])
        lift = (here / sizes[area]) / ((everywhere[term] - here + 1) / (len(titles) - sizes[area] + 1))
        telling = math.pow(math.log(min(max(lift, 1), MAX_LIFT)), 1.5)
        return here / sizes[area] * telling * (PHRASE_BONUS if len(term) > 1 else 1)

    offers = sorted(
        (-score(area, term), area, term)
        for area, terms in enumerate(uses)
        for term, found in terms.items()
        if _is_earned(found, len(titles))
    )
    chosen: list[dict[Term, str]] = [{} for _ in uses]
    taken = Counter[Term]()
    # No two areas open with the same term, which alone is shown where room is short. One other area may repeat it.
    for limit, repeats in ((1, 1), (TERMS_A_NAME, 2)):
        for _, area, term in offers:
            name = chosen[area]
            if (bool(name) == (limit > 1)) and len(name) < limit and taken[term] < repeats:
                spelling = Counter(use.spelling for use in uses[area][term]).most_common(1)[0][0]
                is_new = not any(a in b or b in a for a in term for other in name for b in other)
                if is_new and len(", ".join([*name.values(), spelling])) <= MAX_NAME_LENGTH:
                    name[term] = spelling
                    taken[term] += 1
    return [", ".join(name.values()) or f"area {area + 1}" for area, name in enumerate(chosen)]


def _step(size: int) -> int:
    return size // MAX_TITLES_AN_AREA + 1


def _uses_by_area(titles: Sequence[Title], area_count: int, people: set[str]) -> list[dict[Term, list[_Use]]]:
    places: list[list[int]] = [[] for _ in range(area_count)]
    for place, title in enumerate(titles):
        places[title.area].append(place)
    uses: list[dict[Term, list[_Use]]] = [defaultdict(list) for _ in places]
    for area, members in enumerate(places):
        for place in members[:: _step(len(members))]:
            for term, spelling in dict(_terms(titles[place].text, people)).items():
                uses[area][term].append(_Use(place, spelling))
    return uses


def _terms(title: str, people: set[str]) -> Iterator[tuple[Term, str]]:
    """Each telling word and each pair of them, as matched and as written."""
    for clause in _BREAKS.split(_LINKS_AND_MENTIONS.sub("|", title)):
        previous = None
        for token in tokens(clause):
            stem = forms(token)[0] if _NAMEABLE.fullmatch(token) and forms(token) else None
            if not stem or stem in _UNTELLING or token.lower() in people:
                previous = None
                continue
            spelling = token.lower() if token.istitle() else token
            yield (stem,), spelling
            if previous and previous[0] != stem:
                yield (previous[0], stem), f"{previous[1]} {spelling}"
            previous = stem, spelling


def _is_earned(uses: list[_Use], title_count: int) -> bool:
    return len(uses) >= MIN_TITLES and uses[-1].place - uses[0].place >= MIN_SPAN * title_count
