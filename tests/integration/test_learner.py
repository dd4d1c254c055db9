"""The learner that judges other tests must not damage its own collection."""

import time


def test_reviews_in_the_last_millisecond_of_a_second_leave_the_collection_sound(author, learner, monkeypatch):
    author.write("Q: a\nA: b\n\nQ: c\nA: d\n\nQ: e\nA: f")
    learner.import_package(author.build().output)
    instant = int(time.time()) + 0.9995
    monkeypatch.setattr(time, "time", lambda: instant)
    learner.review_all_cards()
    learner.review_all_cards()
    assert learner.get_review_counts() == {"a": 2, "c": 2, "e": 2}
    learner.assert_collection_is_valid()
