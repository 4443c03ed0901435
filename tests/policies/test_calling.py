import re
import sys

import pytest

from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.policies.own_code.calling import Form, blaming, check_function

SHORT = Form(("view",), "chooses")
LONG = Form(("view", "out"), "scores")


@pytest.mark.parametrize(
    ("function", "params", "form"),
    [
        (lambda view: 0, {}, SHORT),
        (lambda view, out: 0, {}, LONG),
        (lambda view, pace=1: 0, {}, SHORT),
        (lambda view, pace: 0, {"pace": 2}, SHORT),
        (lambda view, **anything: 0, {"pace": 2}, SHORT),
    ],
)
def test_a_function_gets_the_first_form_that_it_fits(function, params, form):
    assert check_function(Policy("own", function, params), [SHORT, LONG]) == form


@pytest.mark.parametrize(
    ("function", "params", "declared", "message"),
    [
        (lambda: 0, {}, None, "policy own must be a function of (view) that chooses. It takes ()."),
        (lambda view, pace: 0, {}, None, "It takes (view, pace). Any other argument needs a value or a default."),
        (lambda view, pace=1: 0, {"pase": 2}, None, "unknown parameter pase. Did you mean pace?"),
        (lambda view: 0, {"pase": 2}, ["pace"], "unknown parameter pase. Did you mean pace?"),
        (7, {}, None, "It is not a function."),
    ],
)
def test_a_function_that_cannot_be_called_is_refused(function, params, declared, message):
    with pytest.raises(InputError, match=re.escape(message)):
        check_function(Policy("own", function, params), [SHORT], declared)


def test_a_policy_that_exits_is_blamed_with_the_time_and_its_line():
    message = r"policy own, day 3: it raised SystemExit: 1 \(.*test_calling.py, line \d+\)"
    with pytest.raises(InputError, match=message), blaming("own", lambda: "day 3"):
        sys.exit(1)
