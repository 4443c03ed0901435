import highspy
import pytest

import haulwise
from haulwise.programme import Infeasible, Programme
from haulwise.programme.warm import WarmProgramme


def test_a_textbook_programme_has_its_known_solution_and_prices():
    """Maximise 3x + 5y, where x <= 4, 2y <= 12 and 3x + 2y <= 18."""
    programme = Programme()
    x, y = programme.columns(2, worth=[3, 5])
    limits = programme.rows(3, ([0, 2], x, [1, 3]), ([1, 2], y, 1), high=[4, 12, 18])
    programme.terms(limits[1:], y)  # adds to the terms that y has there
    solution = programme.solve()
    assert solution.objective == pytest.approx(36)
    assert solution.values == pytest.approx([2, 6])
    assert solution.duals == pytest.approx([0, 1.5, 1])


def test_with_no_solution_a_cold_solve_raises_and_a_warm_one_gives_none():
    programme = WarmProgramme()
    programme.terms(programme.rows(1, low=3), programme.columns(1, most=2))
    assert programme.solve_warm() is None
    with pytest.raises(Infeasible):
        programme.solve()


def test_the_time_limit_is_for_each_solve_and_not_for_their_sum(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "getRunTime", lambda self: 1000.0)
    programme = WarmProgramme()
    programme.columns(1, worth=1, most=2)
    assert programme.solve_warm().objective == 2
    assert programme._highs.getOptions().time_limit == 1060


def test_a_model_that_highs_refuses_is_not_solved_as_the_one_before():
    programme = WarmProgramme()
    term = programme.terms(programme.rows(1, high=6), programme.columns(1, worth=1), 2)
    assert programme.solve_warm().objective == 3
    programme.coefficients[term] = 1e30
    with pytest.raises(haulwise.InputError, match="refused"):
        programme.solve_warm()
