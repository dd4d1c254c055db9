"""A question whose cell only gains its formatting is the same note."""

from support.workbooks import build_rich_cell, build_workbook


def test_a_question_that_gains_its_formatting_keeps_the_reviews(author, learner):
    def import_questions(*questions):
        rows = zip(questions, ["eight", "a half", "März", "prime"], strict=True)
        author.write(build_workbook(Cards=[["Front", "Back"], *rows]), "cards.xlsx")
        author.build("cards.xlsx")
        learner.import_package(author.package)

    import_questions("23", 0.5, "2024-03-01", 7)
    learner.review_all_cards()
    import_questions(build_rich_cell("2", ("3", "superscript")), (0.5, "# ?/?"), (45352, "mmmm"), 11)
    reviews = {card.note()["Front"]: card.reps for card in learner.find_cards()}
    assert reviews == {"2<sup>3</sup>": 1, "1/2": 1, "March": 1, "7": 1, "11": 0}
