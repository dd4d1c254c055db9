"""Decks for the matching benchmark. Each has many different facts in almost the same words."""

import random
from itertools import product
from typing import NamedTuple


class Fact(NamedTuple):
    question: str
    answer: str
    reworded_question: str = ""


PROSE = """
What is osmosis? | Water crossing a membrane towards the side with more dissolved solute | Why does a raisin swell in water?
What is diffusion? | Particles spreading from a region of high concentration to one of low concentration | Explain how a smell fills a room.
What happens to a cell in a hypertonic solution? | Water leaves the cell by osmosis, so the cell shrinks and its membrane wrinkles | Describe the effect of strong brine on a cell.
What happens to a cell in a hypotonic solution? | Water enters the cell by osmosis, so the cell swells and its membrane stretches | Describe the effect of pure water on a cell.
What does mitosis produce? | Two daughter cells with the same chromosomes as the parent cell | What is the outcome of ordinary cell division?
What does meiosis produce? | Four daughter cells with half the chromosomes of the parent cell | What comes out of a reduction division?
What do afferent nerves do? | They carry signals from the body towards the central nervous system | State the task of sensory fibres.
What do efferent nerves do? | They carry signals from the central nervous system towards the body | State the task of motor fibres.
What does the left ventricle do? | It pumps blood rich in oxygen into the aorta and around the body | Where does the left ventricle send blood?
What does the right ventricle do? | It pumps blood poor in oxygen into the pulmonary artery and the lungs | Where does the right ventricle send blood?
Why do enzymes stop working when heated? | Heat unfolds the protein, so the substrate no longer fits the active site | What does a high temperature do to an enzyme?
What is an exothermic reaction? | A reaction that gives heat to its surroundings, which become warmer | When do chemists call a change exothermic?
What is an endothermic reaction? | A reaction that takes heat from its surroundings, which become colder | When do chemists call a change endothermic?
What is the general formula of the alkanes? | Each has twice as many hydrogen atoms as carbon atoms, and two more | How many hydrogens does an alkane have?
What is the general formula of the alkenes? | Each has twice as many hydrogen atoms as carbon atoms | How many hydrogens does an alkene have?
How does a catalyst speed up a reaction? | It offers another path with a lower activation energy and is not used up | Explain catalysis.
Why does ice float on water? | Hydrogen bonds hold its molecules in an open lattice that is less dense than the liquid | Why is frozen water lighter than liquid water?
State Newton's first law. | A body keeps its velocity unless a net force acts on it | What is the law of inertia?
State Newton's second law. | The net force on a body equals its mass times its acceleration | How are force and acceleration related?
State Newton's third law. | Forces between two bodies are equal in size and opposite in direction | What is meant by action and reaction?
Why is the sky blue? | Air scatters short wavelengths of sunlight far more strongly than long ones | What gives the daytime sky its colour?
What causes the seasons? | The tilt of the axis changes how steeply sunlight strikes each hemisphere | Why is summer warmer than winter?
What is a solar eclipse? | The Moon passes between the Sun and the Earth and casts its shadow on the Earth | How can the Sun go dark at noon?
What is a lunar eclipse? | The Earth passes between the Sun and the Moon and casts its shadow on the Moon | How can a full Moon go dark?
What is a stack? | A collection in which the item added last is the first to be removed | Which order does a stack keep?
What is a queue? | A collection in which the item added first is the first to be removed | Which order does a queue keep?
What does a left join return? | Every row of the left table, with matching rows of the right table or nulls | Describe the result of LEFT JOIN.
What does a right join return? | Every row of the right table, with matching rows of the left table or nulls | Describe the result of RIGHT JOIN.
How does binary search work? | It compares with the middle element and discards the half that cannot hold the target | Outline bisection of a sorted array.
Why do hash tables need resizing? | Collisions become frequent as the table fills, which makes lookups slow | What goes wrong at a high load factor?
What is a deadlock? | Each of several threads waits for a lock that another of them holds | When can threads block one another for ever?
What is a type I error? | Rejecting the null hypothesis although it is in fact true | Define a false positive in testing.
What is a type II error? | Keeping the null hypothesis although it is in fact false | Define a false negative in testing.
What is overfitting? | The model learns noise in the training data and predicts new data badly | What does a too flexible model do?
What is underfitting? | The model misses structure in the training data and predicts new data badly | What does a too rigid model do?
What is inflation? | A lasting rise in the general level of prices in an economy | What do economists mean by inflation?
What is deflation? | A lasting fall in the general level of prices in an economy | What do economists mean by deflation?
What is an opportunity cost? | The value of the best alternative that a choice gives up | Explain the hidden price of any decision.
What does microeconomics study? | How single households and firms decide, and how they meet in markets | Give the subject of microeconomics.
What does macroeconomics study? | Output, employment and prices across a whole national economy | Give the subject of macroeconomics.
Why did the printing press matter? | Books became cheap, so ideas spread faster than rulers could suppress them | How did movable type change Europe?
How does an oxbow lake form? | A river cuts through the neck of a meander and sediment seals off the loop | Explain the origin of oxbow lakes.
"""

GERMAN_WORDS = """
Hund dog; Hand hand; Mund mouth; Wand wall; Land country; Sand sand; Rand edge; Kirche church; Kirsche cherry
Küche kitchen; Kuchen cake; Leid sorrow; Lied song; schon already; schön beautiful; Bett bed; Beet flowerbed
Stadt town; Staat state; Nacht night; nackt naked; Wein wine; Bein leg; Stein stone; Haus house; Maus mouse
Hose trousers; Hase hare; Nase nose; Rose rose; Tasse cup; Kasse till; Tasche bag; Flasche bottle; Ofen oven
offen open; Wüste desert; Wurst sausage; Durst thirst; zahlen pay; zählen count; drucken print; drücken press
leben live; lieben love; liegen lie; legen lay; fliegen fly; fließen flow; schießen shoot; schließen close
Schmetterling butterfly; Krankenhaus hospital; Kühlschrank fridge; Bahnhof station; Flughafen airport
Frühstück breakfast; Geschichte history; Gesicht face; Gedicht poem; Gewicht weight; Gericht court; Fenster window
Wissenschaft science; Wirtschaft economy; Freundschaft friendship; Nachbar neighbour; Regenschirm umbrella
anfangen begin; beginnen begin; Auto car; Wagen car; Waage scales; bekommen receive; erhalten receive
Schlüssel key; Schüssel bowl; Himmel sky; Hammer hammer; Sommer summer; Zimmer room; Nummer number; Wolke cloud
"""

# The subjects of each statement. A minus marks one for which it is false.
STATEMENTS = {
    "{} is a country in Asia.": "Iran Iraq India Indonesia Japan Jordan Oman Nepal Pakistan Tajikistan -Austria -Peru",
    "{} is a country in Africa.": "Niger Nigeria Gambia Zambia Namibia Mali Malawi Libya Liberia Algeria -Albania",
    "{} is a member of the European Union.": "Slovakia Slovenia Ireland Finland Poland Austria -Australia -Iceland",
    "The {} is a warm-blooded animal.": "cat rat bat mouse moose goose horse hare whale beaver badger -snake -snail",
    "At room temperature {} is a gas.": "methane ethane ethene ethyne propane propene neon xenon -boron -iron",
    "The {} ion carries a negative charge.": "nitrate nitrite sulfate sulfite sulfide chloride chlorate -sodium",
    "The number {} is prime.": "2 3 13 31 17 71 37 73 113 131 -21 -12 -121",
    "Doctors treat {} with medicines.": "hypertension hypotension hyperthyroidism hypothyroidism arthritis arteritis",
    "{} painted in oils.": "Monet Manet Rembrandt Renoir Vermeer Rubens -Homer",
}
DRUGS = """aspirin ibuprofen warfarin heparin insulin digoxin morphine codeine atenolol timolol lisinopril ramipril
    diazepam lorazepam prednisone cortisone penicillin ampicillin metformin lithium"""
JAPANESE_WORDS = """
青 あお blue; 青い あおい blue; 赤 あか red; 赤い あかい red; 暑い あつい hot; 熱い あつい hot; 早い はやい early
速い はやい fast; 学生 がくせい student; 学校 がっこう school; 先生 せんせい teacher; 午前 ごぜん morning
午後 ごご afternoon; 病院 びょういん hospital; 美容院 びよういん salon; 今週 こんしゅう this week
来週 らいしゅう next week; 先週 せんしゅう last week; 入口 いりぐち entrance; 出口 でぐち exit; 電車 でんしゃ train
電話 でんわ telephone; 自転車 じてんしゃ bicycle; 自動車 じどうしゃ car; 図書館 としょかん library
"""


CAPITALS = """
Austria Vienna; Australia Canberra; Iran Tehran; Iraq Baghdad; Niger Niamey; Nigeria Abuja; Gambia Banjul; Zambia Lusaka
Slovakia Bratislava; Slovenia Ljubljana; Iceland Reykjavik; Ireland Dublin; Mali Bamako; Malawi Lilongwe; Malta Valletta
Guinea Conakry; Guyana Georgetown; Ghana Accra; Libya Tripoli; Liberia Monrovia; Latvia Riga; Lithuania Vilnius
Sudan Khartoum; Sweden Stockholm; Switzerland Bern; Paraguay Asunción; Uruguay Montevideo; Albania Tirana
Algeria Algiers; Armenia Yerevan; Mauritania Nouakchott; Mauritius Port Louis; Dominica Roseau; India New Delhi
"""


def _parse_rows(table):
    """Return the first word and the remainder of each row. A semicolon or a line break ends a row."""
    return [row.split(maxsplit=1) for row in table.replace(";", "\n").splitlines() if row.strip()]


def generate_prose_deck():
    return [Fact(*line.split(" | ")) for line in PROSE.strip().splitlines()]


def generate_german_deck():
    return [Fact(*row) for row in _parse_rows(GERMAN_WORDS)]


def generate_japanese_deck():
    return [Fact(*row) for row in _parse_rows(JAPANESE_WORDS)]


def generate_capital_deck():
    return [
        Fact(f"What is the capital of {country}?", capital, f"Which city is the capital of {country}?")
        for country, capital in _parse_rows(CAPITALS)
    ]


def generate_true_or_false_deck():
    facts = []
    for template, subjects in STATEMENTS.items():
        for subject in subjects.split():
            statement, is_true = template.format(subject.lstrip("-")), not subject.startswith("-")
            facts.append(Fact(statement, str(is_true)))
            if " is " in statement and len(subject) % 3 == 0:
                facts.append(Fact(statement.replace(" is ", " is not "), str(not is_true)))
    return facts


def generate_arithmetic_deck(max_operand=9):
    return [
        Fact(f"What is {left} {operator} {right}?", str(result))
        for left, right in product(range(2, max_operand + 1), repeat=2)
        for operator, result in (("×", left * right), ("+", left + right), ("-", left - right))
    ]


def generate_boilerplate_deck():
    answer = "Check the current national formulary and ask a pharmacist before you prescribe it"
    templates = ("Is {} safe during pregnancy?", "What is the maximum daily dose of {}?")
    return [Fact(template.format(drug), answer) for template in templates for drug in DRUGS.split()]


def generate_synthetic_deck(note_count, vocabulary_size=5000):
    """Return notes of random words whose frequencies follow Zipf's law."""
    rng = random.Random(note_count)
    syllables = [consonant + vowel for consonant in "bcdfghklmnprstvw" for vowel in "aeiou"]
    vocabulary = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(vocabulary_size)]
    words = iter(rng.choices(vocabulary, [1 / rank for rank in range(1, vocabulary_size + 1)], k=note_count * 40))

    def generate_sentence(min_words, max_words):
        return " ".join(next(words) for _ in range(rng.randint(min_words, max_words))).capitalize()

    return [Fact(generate_sentence(6, 12) + "?", generate_sentence(12, 28) + ".") for _ in range(note_count)]


DECKS = {
    "prose": generate_prose_deck,
    "German words": generate_german_deck,
    "Japanese words": generate_japanese_deck,
    "capital cities": generate_capital_deck,
    "true or false": generate_true_or_false_deck,
    "arithmetic": generate_arithmetic_deck,
    "one shared answer": generate_boilerplate_deck,
}
