from concurrent.futures import Future
from contextlib import contextmanager

from pandas.testing import assert_frame_equal

from mcf.cohort.building import build_cohort
from mcf.cohort.question import Question
from mcf.execution.local import Local
from mcf.execution.runner import finish, run
from mcf.project.runs import Job, RunKey
from mcf.settings.selection import SelectorStudySettings
from mcf.studies.selectors import plan_selectors
from tests.samples import patients


class Backwards:
    """Runs the last task first, and each earlier one when `advance` is called."""

    @contextmanager
    def open(self, plan):
        self.plan, self.futures = plan, []
        yield self.submit

    def submit(self, task):
        self.futures.append(future := Future())
        if len(self.futures) == len(self.plan.tasks):
            self.advance()
        return future

    def advance(self):
        if self.futures:
            task = self.plan.tasks[len(self.futures) - 1]
            self.futures.pop().set_result(task(self.plan.shared))


def test_folds_that_end_backwards_give_the_same_result_to_the_command_and_to_the_dashboard():
    cohort = build_cohort(patients(), Question("status", "case"))
    plan, executor = plan_selectors(cohort, SelectorStudySettings(sizes=(2, 5), folds=3)), Backwards()
    expected, parts = finish(plan, Local(1)), {}
    for position, part in run(plan, executor):
        parts[position] = part
        executor.advance()
    assert list(parts) == [3, 2, 1, 0]
    for result in (
        finish(plan, executor, executor.advance),
        Job(RunKey("select", None, None, None), None, plan, parts=parts).result,
    ):
        assert_frame_equal(result.predictions, expected.predictions, check_exact=True)
        assert_frame_equal(result.summary, expected.summary, check_exact=True)
