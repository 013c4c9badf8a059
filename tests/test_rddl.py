"""RDDL compiles to worlds that act as pyRDDLGym does, and their policies play there."""

import json
import math
import statistics

import pytest
from support import PROJECT, assert_refused, cli

import rrl
from benchmarks.studies import rddl
from benchmarks.studies.rddl import agreement, competition_domains, environment
from rrl.logic.terms import parse

PUMPS = PROJECT / "tests" / "fixtures" / "rddl" / "domain.rddl"


def instance(count, most=1, more="", discount=1.0):
    names = ", ".join(f"p{n}" for n in range(count))
    feeds = " ".join(f"FEEDS(p{n}, p{n + 1});" for n in range(count - 1))
    return f"""non-fluents line {{ domain = pumps; objects {{ pump : {{{names}}}; }};
            non-fluents {{ {feeds} YIELD(p1) = 2.5; }}; }}
        instance one {{ domain = pumps; non-fluents = line; init-state {{ broken(p0); {more} }};
            max-nondef-actions = {most}; horizon = 12; discount = {discount}; }}"""


def pumps(fluents="", cpfs="", blocks="", types=""):
    text = PUMPS.read_text().replace("pump : object;", f"pump : object; {types}")
    text = text.replace("pvariables {", f"pvariables {{ {fluents}")
    return text.replace("cpfs {", f"cpfs {{ {cpfs}").rstrip()[:-1] + blocks + "}\n"


def constrained(formula):
    return pumps(blocks=f"state-action-constraints {{ {formula}; }};")


@pytest.fixture
def files(tmp_path):
    def written(*texts):
        paths = [tmp_path / f"{number}.rddl" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return written


def value(state, name):
    return next(x.args[-1] for x in parse(state.facts) if getattr(x, "name", "") == name)


@pytest.mark.parametrize("domain", competition_domains(), ids=lambda x: "-".join(x.parts[-4:-2]))
def test_each_competition_domain_agrees_with_pyrddlgym(domain):
    found = agreement(domain, domain.with_name("instance1.rddl"), steps=8, samples=16)
    assert found.reward_gap < 1e-9
    assert found.z < 4


def test_the_comparison_sees_a_changed_domain(files, monkeypatch):
    changed = pumps().replace("WEAR +", "0.7 +").replace("- 0.2 * mend(?p)", "- 1")
    domain, other, small = files(pumps(), changed, instance(3))
    monkeypatch.setattr(rddl, "environment", lambda _, problem: environment(other, problem))
    found = agreement(domain, small, steps=8, samples=50)
    assert found.reward_gap > 1
    assert found.z > 4


EXPRESSIONS = [
    "x / 4 - -2 * x",
    "div[n, 3] + mod[n, 3] + fmod[x, 0.7] + sgn[x] + abs[x]",
    "round[x] + 10 * round[x / 2] + 100 * floor[x] + 1000 * ceil[x]",
    "pow[2.0, n] + log[8, 2] + hypot[x, 1] + min[x, n] * max[x, 0] + exp[x] + ln[2]",
    "[avg_{?p : pump} YIELD(?p)] + [min_{?p : pump} YIELD(?p)] * [max_{?p : pump} broken(?p)]",
    "prod_{?p : pump} [if (broken(?p)) then 1 else x + YIELD(?p)]",
    "sum_{?p : pump, ?q : pump} [-(FEEDS(?p, ?q) ^ ?p ~= ?q) * YIELD(?q) * ~broken(?q)]",
    "sum_{?p : pump} [sum_{?q : pump} [FEEDS(?p, ?q) | mend(?q)] * YIELD(?p)]",
    "(x > 0 <=> n > 0) + 2 * (x < 0 => n == 1) + 4 * forall_{?p : pump} [broken(?p) => n >= 0]",
    "switch (mode) { case @low : 1, default : x } + PRICE(mode) + PRICE(@high)",
    "x' + n' + (mode' == @low) + double",
]


def test_every_operator_has_the_value_that_pyrddlgym_gives(files):
    names = [f"v{n}" for n in range(len(EXPRESSIONS))]
    text = pumps(
        """x : { state-fluent, real, default = -2.5 }; n : { state-fluent, int, default = -4 };
           mode : { state-fluent, grade, default = @low }; double : { interm-fluent, real };
           PRICE(grade) : { non-fluent, real, default = 3.0 };"""
        + "".join(f"{x} : {{ state-fluent, real, default = 0.0 }};" for x in names),
        """x' = x + 0.5; n' = n + 1; double = 2 * x;
           mode' = if (mode == @low) then @high else @low;"""
        + "".join(f"{x}' = {body};" for x, body in zip(names, EXPRESSIONS, strict=True)),
        types="grade : {@low, @high};",
    )
    paths = files(text, instance(4))
    world, env = rrl.load_rddl(*paths), environment(*paths)
    agent = rrl.rddl_agent(rrl.load_policy("random", world), env)
    observation, _ = env.reset(seed=0)
    for _ in range(11):
        state = world.domain.read_state(", ".join(agent.facts(observation)), {})
        reward, after = world.step(state, "mend(p2)")
        observation, expected, *_ = env.step({"mend___p2": True})
        assert [value(after, x) for x in names] == pytest.approx([observation[x] for x in names])
        assert (reward, value(after, "mode_")) == (pytest.approx(expected), observation["mode"])


def test_distributions_have_their_means_and_variances(files):
    moments = {
        "Normal(1, 4)": (1, 4),
        "Uniform(1, 4)": (2.5, 0.75),
        "Exponential(2)": (2, 4),
        "Weibull(2, 3)": (3 * math.gamma(1.5), 9 * (1 - math.pi / 4)),
        "Gumbel(1, 2)": (1 + 2 * 0.5772, 4 * math.pi**2 / 6),
        "Poisson(3)": (3, 3),
        "Binomial(10, 0.3)": (3, 2.1),
        "Discrete(grade, @low : 0.3, @high : 0.7) == @low": (0.3, 0.21),
        "UnnormDiscrete(grade, @low : 3, @high : 2) == @low": (0.6, 0.24),
        "sum_{?p : pump} Bernoulli(0.5)": (2, 1),
        "Bernoulli(0.5) + (if (Bernoulli(0.5)) then Bernoulli(0.5) else false)": (0.75, 0.4375),
        "shared - shared": (0, 0),
    }
    text = pumps(
        "shared : { interm-fluent, real };"
        + "".join(f"v{n} : {{ state-fluent, real, default = 0.0 }};" for n in range(len(moments))),
        "shared = Normal(0, 1);" + "".join(f"v{n}' = {x};" for n, x in enumerate(moments)),
        types="grade : {@low, @high};",
    )
    world = rrl.load_rddl(*files(text, instance(4)))
    start = world.start(1)
    ends = [parse(world.step(start, "noop")[1].facts) for _ in range(1500)]
    for n, (name, (mean, variance)) in enumerate(moments.items()):
        values = [x.args[0] for end in ends for x in end if x.name == f"v{n}"]
        error = 4 * math.sqrt(variance / 1500)
        assert statistics.fmean(values) == pytest.approx(mean, abs=error), name
        assert statistics.pvariance(values) == pytest.approx(variance, rel=0.25), name


def test_a_pump_has_the_same_luck_whichever_other_is_mended(files):
    world = rrl.load_rddl(*files(pumps(), instance(8)))
    ends = [
        [world.step(world.start(seed), action)[1].facts for action in ("noop", "mend(p2)")]
        for seed in range(30)
    ]
    assert all(first.replace("broken(p2),", "") == second for first, second in ends)
    assert len({first for first, _ in ends}) > 5


def test_actions_are_chosen_one_by_one_within_the_constraints(files):
    blocks = """state-action-constraints {
        forall_{?p : pump, ?q : pump} [FEEDS(?p, ?q) => ~(mend(?p) ^ mend(?q))]; };"""
    world = rrl.load_rddl(*files(pumps(blocks=blocks), instance(4, most=2)))
    reward, state = world.step(world.start(), "mend(p1)")
    assert (reward, state.actions, value(state, "clock")) == (0, ("noop", "mend(p3)"), 0)
    for action, paid in ("noop", 4.3), ("mend(p3)", 4.1):
        reward, after = world.step(state, action)
        assert (reward, value(after, "clock")) == (pytest.approx(paid), 1)
        assert "chosen" not in after.facts


def test_an_action_that_can_do_nothing_is_not_listed(files):
    text = pumps().replace("mend(?p))", "mend(?p) ^ broken(?p))").replace("- 0.2 * mend(?p)", "")
    assert rrl.load_rddl(*files(text, instance(4))).start().actions == ("noop", "mend(p0)")


def test_an_episode_ends_at_the_horizon_or_a_termination_and_is_discounted(files):
    def episode(blocks):
        text = pumps(blocks=blocks).replace("WEAR + 0.2", "0")
        return rrl.play(rrl.load_rddl(*files(text, instance(2, discount=0.5))), lambda _: "noop")

    assert episode("").total_reward == pytest.approx(5 * (1 - 0.5**12))
    assert not episode("termination { exists_{?p : pump} broken(?p); };").transitions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pumps().replace("Bernoulli(WEAR", "Bernoulli(Gamma(1, 1)"), "0.rddl:15: .*Gamma"),
        (pumps().replace("WEAR +", "TEAR +"), "0.rddl:15: .*TEAR"),
        (pumps().replace("WEAR +", "WEAR + ;"), "0.rddl:15: "),
        (pumps().replace("WEAR +", "WEAR # +"), "0.rddl:15: .*#"),
        (pumps("turn : { action-fluent, real, default = 0.0 };"), "0.rddl:4: .*action turn"),
        (pumps("hum : { observ-fluent, bool };", "hum = true;"), "0.rddl:4: .*partial observ"),
        (pumps().replace("pump : object", "tank : object"), "tank"),
        ("", "0.rddl: the domain is missing"),
        (pumps().rstrip()[:-1], "0.rddl: the file ends inside a block"),
        (pumps().replace("reward =", "//"), "0.rddl: `reward` is missing"),
        (pumps().replace("else Bernoulli(", "else ("), "0.rddl:15: .*a number where true or false"),
        (pumps().replace("WEAR +", "YIELD +"), "0.rddl:15: in `YIELD`: .*1 argument"),
        (constrained("forall_{?p : pump} [mnd(?p) => broken(?p)]"), "0.rddl:18: .*mnd"),
        (constrained("mend(?z) => false"), r"0.rddl:18: .*\?z"),
        (pumps().replace("WEAR +", "WEAR + " * 900), "0.rddl.*(too many terms|recursion)"),
    ],
    ids=range(15),
)
def test_what_cannot_be_read_is_refused_with_its_place(files, text, message):
    with pytest.raises(rrl.RRLError, match=message):
        rrl.load_rddl(*files(text, instance(3)))


def test_a_fault_in_an_instance_names_that_file(files):
    domain, unknown, syntax = files(pumps(), instance(3, more="leaks(p1);"), instance(3, more="="))
    assert_refused(cli("check", domain, "--problems", unknown), "1.rddl:3:", "leaks")
    assert_refused(cli("check", domain, "--problems", syntax), "2.rddl:3:")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (instance(3, more="broken(p1) = 3;"), "1.rddl:3: .*broken"),
        (instance(3, discount=1), "1.rddl:4: the discount needs a decimal point"),
        (instance(3).replace("12", "pos-inf"), "1.rddl:4: .*horizon.* whole number"),
        (instance(3).replace("horizon = 12;", ""), "1.rddl: `horizon` is missing"),
        (f"{instance(3)}\n{instance(4)}", "1.rddl:7: a second instance"),
    ],
    ids=range(5),
)
def test_an_instance_that_cannot_be_read_is_refused_with_its_place(files, text, message):
    with pytest.raises(rrl.RRLError, match=message):
        rrl.load_rddl(*files(pumps(), text))


def test_an_integer_fluent_cannot_take_a_fraction(files):
    text = pumps("n : { state-fluent, int, default = 1 };", "n' = n / 2;")
    world = rrl.load_rddl(*files(text, instance(3)))
    with pytest.raises(rrl.RRLError, match=r"integer.*0\.5"):
        world.step(world.start(), "noop")


def test_the_agent_acts_on_an_object_named_like_an_operator(files):
    paths = files(pumps(), instance(2).replace("p0", "table"))
    env, rules = environment(*paths), paths[0].with_name("rules.txt")
    rules.write_text("1. mend(Pump) if broken(Pump).")
    agent = rrl.rddl_agent(rrl.load_policy(rules, rrl.load_rddl(*paths)), env)
    assert agent.sample_action(env.reset()[0]) == {"mend___table": True}


def test_a_probability_out_of_range_is_an_error(files):
    world = rrl.load_rddl(*files(pumps().replace("WEAR +", "1 +"), instance(3)))
    with pytest.raises(rrl.RRLError, match=r"1\.2 is not a probability"):
        world.step(world.start(), "noop")


def test_a_run_plays_another_instance_alike_in_both_simulators(files, tmp_path):
    domain, *_ = files(pumps(), instance(3), instance(4, most=2))
    run, large = tmp_path / "run", tmp_path / "large.txt"
    large.write_text(instance(12, most=3))
    quick = "--episodes", 1, "-s", "round_steps=3000", "-s", "climb_steps=1000"
    done = cli("train", domain, "--problems", tmp_path, *quick, "--out", run)
    assert done.returncode == 0, done.stderr
    ours = json.loads(cli("eval", run, "--problem", large, "--json").stdout)
    assert "solved" not in ours
    env = environment(domain, large)
    theirs = rrl.rddl_agent(run, env).evaluate(env, episodes=60, seed=0)["mean"]
    assert theirs == pytest.approx(ours["mean_return"], rel=0.12)


def test_the_agent_takes_as_many_actions_as_the_instance_allows(files, tmp_path):
    domain, small, large = files(pumps(), instance(3), instance(9, 2, "broken(p4); broken(p7);"))
    (rules := tmp_path / "mend.rules").write_text("mend(Pump) if broken(Pump).\nnoop.\n")
    policy, env = rrl.load_policy(rules, rrl.load_rddl(domain, small)), environment(domain, large)
    agent, (state, _) = rrl.rddl_agent(policy, env), env.reset(seed=0)
    assert agent.sample_action(state) == {"mend___p0": True, "mend___p4": True}
    assert agent.sample_action(dict.fromkeys(state, False) | {"broken___p8": True}) == {
        "mend___p8": True
    }
    other = competition_domains()[0]
    with pytest.raises(rrl.RRLError, match="for the domain pumps"):
        rrl.rddl_agent(policy, environment(other, other.with_name("instance1.rddl")))


def test_two_arguments_side_by_side_are_read_as_one_object():
    domain = next(x for x in competition_domains() if "Wildfire" in x.parts)
    world = rrl.load_rddl(domain, domain.with_name("instance1.rddl"))
    policy = rrl.train(world, episodes=1, round_steps=15_000, climb_steps=2000, seed=1).policy
    assert (
        policy.best_action("instance(9,1,1), clock(0), x_pos(a), x_pos(b), y_pos(c), burning(b,c)")
        == "'put-out'(b,c)"
    )
