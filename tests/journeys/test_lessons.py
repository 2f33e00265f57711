from playwright.sync_api import expect

from mcf.studies.lessons.peeking import PeekingSettings, plan_peeking
from mcf.studies.lessons.rare_outcome import RareSettings, plan_rare_outcome
from mcf.studies.lessons.voting import VotingSettings, plan_voting
from mcf.studies.runner import Threads, finish
from tests.servers import dashboard


def answer(planner, settings):
    return finish(planner(None, settings), Threads(1))


def test_a_class_steps_through_the_vote_and_takes_its_link_home(visit, tmp_path):
    with dashboard(tmp_path, "--base-path", "class/mcf", "--jobs", "1") as server:
        teacher = visit(f"{server.url}/class/mcf/")
        teacher.press("Breast cancer")
        teacher.go("Learn")
        teacher.pick("1. The vote")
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
        assert link == f"{server.url}/class/mcf/learn?lesson=voting&patients=60&signal=1.0&noise=3&seed=0&round=6"
        student = visit(link)
        student.sees(voting.story(6))
        student.sees(voting.point)


def test_the_threshold_follows_the_prevalence_and_a_reload_keeps_both(visit, server):
    teacher = visit(f"{server.url}/learn?lesson=rare-outcome&treatment=smote&seed=7")
    teacher.sees(answer(plan_rare_outcome, RareSettings(treatment="smote", seed=7)).point(0.05))
    teacher.slide("Share who are ill", "ArrowRight")
    rare = answer(plan_rare_outcome, RareSettings(0.1, treatment="smote", seed=7))
    teacher.sees(rare.point(0.1))
    teacher.slide("Moved threshold", "ArrowRight")
    teacher.sees(rare.point(0.11))
    teacher.page.reload()
    teacher.sees(rare.point(0.11))
    assert teacher.curves("risks")[:2] == ["Plain, at any threshold", "SMOTE"]


def test_a_mangled_link_still_opens(visit, server):
    student = visit(f"{server.url}/learn?lesson=peeking&patients=1e99&features=lots&draws=-3&seed=nan&kept=5&x=1")
    student.sees(answer(plan_peeking, PeekingSettings(patients=200, kept=5, draws=10)).point)
    student.sees("The wrong way exists in this lesson alone")
    student.page.goto(f"{server.url}/learn?lesson=voting&noise=1&round=99")
    student.sees("Round 4:")
