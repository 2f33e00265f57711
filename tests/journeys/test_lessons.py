from playwright.sync_api import expect

from mcf.execution.local import Local
from mcf.execution.runner import finish
from mcf.studies.lessons.peeking import PeekingSettings, plan_peeking
from mcf.studies.lessons.rare_outcome import RareSettings, plan_rare_outcome
from mcf.studies.lessons.voting import VotingSettings, plan_voting


def answer(planner, settings):
    return finish(planner(None, settings), Local(1))


def test_a_class_steps_through_the_vote_and_takes_its_link_home(visit, other_server):
    teacher = visit(f"{other_server.url}/mcf/")
    teacher.press("Breast cancer")
    teacher.go("Learn")
    teacher.sees(answer(plan_voting, VotingSettings()).story(1))
    teacher.slide("Noise features", "ArrowLeft")
    voting = answer(plan_voting, VotingSettings(noise=3))
    teacher.sees(voting.point)
    teacher.pick("5")
    teacher.press("Next round")
    teacher.sees(voting.story(6))
    expect(teacher.page.get_by_role("button", name="Next round")).to_be_disabled()
    expect(teacher.page.locator(".st-key-chart-ballots .bartext")).to_have_count(4 * 2)

    teacher.go("Data")
    teacher.go("Learn")
    link = teacher.page.get_by_test_id("stCode").inner_text().strip()
    assert link == f"{other_server.url}/mcf/learn?lesson=voting&patients=60&signal=1.0&noise=3&seed=0&round=6"
    student = visit(link)
    student.sees(voting.story(6))
    student.sees(voting.point)


def test_the_threshold_follows_the_prevalence_and_a_reload_keeps_both(visitor, server):
    visitor.open(f"{server.url}/learn?lesson=rare-outcome&treatment=smote&seed=7")
    visitor.sees(answer(plan_rare_outcome, RareSettings(treatment="smote", seed=7)).point(0.05))
    visitor.slide("Share who are ill", "ArrowRight")
    rare = answer(plan_rare_outcome, RareSettings(0.1, treatment="smote", seed=7))
    visitor.sees(rare.point(0.1))
    visitor.slide("Moved threshold", "ArrowRight")
    visitor.sees(rare.point(0.11))
    visitor.reload()
    visitor.sees(rare.point(0.11))
    assert visitor.curves("risks") == ["Plain", "SMOTE"]


def test_a_mangled_link_still_opens(visitor, server):
    visitor.open(f"{server.url}/learn?lesson=peeking&patients=1e99&features=lots&draws=-3&seed=nan&kept=5&x=1")
    visitor.sees(answer(plan_peeking, PeekingSettings(patients=200, kept=5, draws=10)).point)
    visitor.sees("The wrong way exists in this lesson alone")
    visitor.open(f"{server.url}/learn?lesson=voting&noise=1&round=99")
    visitor.sees("Round 4:")
