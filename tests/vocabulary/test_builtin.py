from collections import Counter

from tagkin.privacy import why_withheld
from tagkin.records import Keyword
from tagkin.vocabulary import builtin_words, needs_context, word_key


def test_no_two_words_are_one_idea():
    keys = Counter(word_key(word.text) for word in builtin_words())
    assert len(keys) > 3000
    assert [key for key, count in keys.items() if count > 1] == []


def test_everyday_words_are_the_commonest():
    commonness = {word.text: word.commonness for word in builtin_words()}
    assert set(commonness.values()) == {1, 2, 3}
    assert {commonness[text] for text in ("sky", "tree", "water", "outdoors", "man", "street")} == {
        3
    }
    assert commonness["kingfisher"] == 1


def test_every_word_may_be_suggested_on_looks_alone():
    texts = [word.text for word in builtin_words()]
    assert [text for text in texts if why_withheld(Keyword((text,))) or needs_context(text)] == []
