"""What an encoder's cosines mean. Each encoder describes itself with one `Calibration`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    # Between two photos, as plain cosines
    same_burst: float  # above it, two photos are frames of one burst

    # Between two photos, measured from the centre of photos at large
    reach: tuple[float, float]  # over this range, a library's words come to apply to a photo
    home: tuple[float, float]  # over this one, they come to leave no need of other words
    even_vote: float  # here, a word of one photo has an even chance on the other

    # Between a photo and a word: whether the word is visible in it, whatever its time and place
    visible: float  # the least cosine, for a word that is about level with the best built-in one
    word_margin: float  # "about level"
    name_margin: float  # the same for a name such as "Smith wedding"
    faint: float  # the least cosine for a word that trails further, as foreign ones do

    # Between a photo and a text, as `query/search/looks.py` measures it
    found: float  # the cut-off of a search
    found_keyword: float  # the lowest that a keyword's own photos can make it
    found_part: float  # for each word of a phrase that is found

    # Between two words
    unrelated: float  # the cosine of words that have nothing in common
    clear_of_landmarks: float  # how much closer to an everyday word than to a landmark is no town


SIGLIP_2 = Calibration(
    same_burst=0.955,
    reach=(0.12, 0.42),
    home=(0.25, 0.5),
    even_vote=0.68,
    visible=0.09,
    word_margin=-0.02,
    name_margin=0.005,
    faint=0.06,
    found=0.05,
    found_keyword=0.035,
    found_part=0.025,
    unrelated=0.15,
    clear_of_landmarks=0.1,
)
# For encoders whose own figures nobody has measured.
UNMEASURED = SIGLIP_2
