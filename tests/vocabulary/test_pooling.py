import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spellchecker import SpellChecker

from tagkin.vocabulary import identity, pool_variants, word_key
from tagkin.vocabulary.keys import words_of
from tagkin.vocabulary.typos import LANGUAGES, languages_of

SAME_KEY = [
    ("Eiffel Tower", "eiffeltower", "eiffel-tower", "EIFFEL_TOWER", " Eiffel\u00a0 Towers "),
    ("dog", "Dogs"),
    ("leaf", "leaves"),
    ("autumn leaf", "autumnleaves"),
    ("child", "children"),
    ("old man", "old men"),
    ("city", "cities"),
    ("cookie", "cookies"),
    ("beach", "beaches"),
    ("bus", "buses"),
    ("lens", "lenses"),
    ("horse", "horses"),
    ("wine glass", "wine glasses"),
    ("tomato", "tomatoes"),
    ("perro", "perros"),
    ("black & white", "black and white", "blackandwhite"),
    ("Valentine’s Day", "valentines day"),
    ("Washington, D.C.", "washington dc"),
    ("colour", "Colors"),
    ("Köln", unicodedata.normalize("NFD", "KÖLN")),
]
DIFFERENT = """glass/glasses; wood/woods; new/news; short/shorts; desert/dessert; horse/house;
    spring/springs; Austria/Australia; 2007/2008; 1980/1980s; 007/7; 1.4/14; -5/5; C/C++; bus/bu;
    lens/len; Paris/pari; Mars/mar; Wales/wale; Mary/Marie; Alpen/Alpe; ramen/raman; año/ano;
    schön/schon; Bär/bar; pâté/pâte; rosé/rose; montaña/Montana; pączki/paczki; får/far; Eis/Ei;
    Kirsche/Kirche; perro/pero; tuulinen/tulinen; caballo/cabello; complement/compliment;
    stationery/stationary; Colombia/Columbia; sweater/seater; painting/panting; Slovakia/Slovenia;
    мой/мои; がき/かき; 東京/京都; काम/कम; 🐶/🐱; .../---; black bird/blackbird;
    green house/greenhouse; dessert plate/desert plate; kleine Kirsche/kleine Kirche;
    Wedding 2018/Wedding 2019"""
PAIRS = [pair.strip().split("/") for pair in DIFFERENT.split(";")]
POOLS = [  # the best spelling comes first
    {
        "Eiffel Tower": 2,
        "eiffeltower": 30,
        "eiffel-tower": 9,
        "eifel tower": 1,
        "eifeltower": 1,
    },
    {"san francisco": 1, "sanfrancisco": 20, "sanfrancsico": 1},
    {"sunset": 30, "sun set": 1, "Sunsets": 4},
    {"close-up": 9, "close up": 1},
    {"closet": 2},
    {"Baden-Württemberg": 9, "Baden Württemberg": 1},
    {"solnedgång": 9, "sol nedgång": 1},
    {"dogs": 9, "dog": 2},
    {"landscape": 12, "lanscape": 1, "landscpae": 1},
    {"cemetery": 6, "cemetary": 2},
    {"café": 3, "cafe": 3},
    {"Rīga": 5, "Riga": 1, unicodedata.normalize("NFD", "Rīga"): 5},
    {"München": 5, "Muenchen": 1, "munchen": 1},
    {"São Paulo": 1, "saopaulo": 7},
    {"Die Alpen": 1},
    {"mountain": 5},
    {"mountian": 4},  # too common to be called a slip
]
RIVALS = {"pêche": 9, "péché": 9, "peche": 1}
FORMS = ["Eiffel Tower", "eiffeltower", "eifel tower", "Eiffel-Towers", "café", "cafe", "Cafes"]
FORMS += ["landscape", "lanscape", "landscapes", "Landscape", "", " ", "-"]


@pytest.fixture(scope="module", autouse=True)
def _read_the_dictionaries_once():
    spellings = [words_of(text) for texts in (*PAIRS, *POOLS, RIVALS, FORMS) for text in texts]
    languages_of(word for words in spellings for word in (*words, "".join(words)))


def test_identity_ignores_case_composition_and_spacing_but_not_accents():
    assert identity(unicodedata.normalize("NFD", "  Rīga\t OLD town")) == "rīga old town"
    assert identity("Riga") != identity("Rīga")
    assert identity("dogs") != identity("dog")


@pytest.mark.parametrize("spellings", SAME_KEY)
def test_forms_of_one_idea_share_a_key(spellings):
    assert len(set(map(word_key, spellings))) == 1


@pytest.mark.parametrize(("one", "other"), PAIRS)
def test_different_words_stay_apart_whichever_is_commoner(one, other):
    for counts in ({one: 50, other: 1}, {one: 1, other: 50}):
        assert pool_variants(counts) == {one: one, other: other}


def test_each_idea_gets_its_best_spelling():
    counts = {text: count for pool in POOLS for text, count in pool.items()}
    assert pool_variants(counts) == {text: next(iter(pool)) for pool in POOLS for text in pool}


def test_a_word_that_lost_its_accents_joins_neither_of_two_candidates():
    assert pool_variants(RIVALS) == {text: text for text in RIVALS}


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.dictionaries(st.sampled_from(FORMS), st.integers(0, 12)), st.randoms())
def test_pooling_ignores_order_and_follows_the_keys(counts, random):
    best = pool_variants(counts)
    shuffled = random.sample(list(counts.items()), len(counts))
    assert pool_variants(dict(shuffled)) == best
    assert best.keys() == counts.keys()
    assert all(best[winner] == winner for winner in best.values())
    assert len({(word_key(text), best[text]) for text in best}) == len(set(map(word_key, best)))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text())
def test_one_keyword_has_one_key(text):
    assert identity(identity(text)) == identity(text)
    assert word_key(identity(text)) == word_key(text)
    assert identity(unicodedata.normalize("NFD", text)) == identity(text)
    assert pool_variants({text: 1}) == {text: text}


@pytest.mark.parametrize("language", LANGUAGES)
def test_dictionaries_agree_with_the_spell_checkers_own_loader(language):
    words = ["house", "haus", "maison", "casa", "huis", "coração", "montaña", "qzxv"]
    found = languages_of(words)
    known = SpellChecker(language=language).known(words)
    assert known and known == {word for word in words if language in found[word]}
