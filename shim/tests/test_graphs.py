"""Groups, mapping, loops, setups and teardowns give the task ids and edges that Airflow gives."""

import pytest
from airflow.exceptions import AirflowException, DuplicateTaskIdFound, TaskAlreadyInTaskGroup
from airflow.sdk import DAG, Label, TaskGroup, setup, task, task_group, teardown
from airflow.sdk.definitions.decorators.setup_teardown import context_wrapper
from runner import Echo, TaskInstance, edges, run


def node(name, **options):
    return Echo(task_id=name, **options)


@task
def f(a=None, b=None): ...


def map_inside(a):
    f.expand(a=a)


@pytest.fixture
def dag():
    with DAG("d", default_args={"retries": 1, "owner": "dag"}) as made:
        yield made


def test_a_group_prefixes_ids_and_takes_edges_at_its_ends(dag):
    with TaskGroup("load") as group:
        node("a") >> node("b")
        with TaskGroup("raw", prefix_group_id=False) as inner:
            node("c")
    node("start") >> group >> node("end")
    assert edges(dag) == "c>end load.a>load.b load.b>end start>c start>load.a"
    assert (inner.group_id, group["a"].label, dag["load"]) == ("load.raw", "a", group)
    assert (group.upstream_task_ids, group.downstream_task_ids) == ({"start"}, {"end"})


def test_groups_are_joined_to_each_other_and_an_empty_one_hands_on(dag):
    first, empty, last = TaskGroup("a"), TaskGroup("b"), TaskGroup("c")
    node("x", task_group=first), node("y", task_group=last)
    first >> empty >> last
    assert edges(dag) == "a.x>c.y"
    assert (empty.upstream_group_ids, empty.downstream_group_ids) == ({"a"}, {"c"})


def test_the_nearest_defaults_win(dag):
    with TaskGroup("a", default_args={"retries": 2, "queue": "q"}):
        with TaskGroup("b", default_args={"retries": 3}):
            inner = node("t")
        own = node("t", default_args={"retries": 4})
    assert (inner.retries, inner.queue, inner.owner, own.retries) == (3, "q", "dag", 4)


def test_ids_are_numbered_within_each_group(dag):
    @task_group(tooltip="x")
    def g():
        f(), f()

    g(), g(), g.override(group_id="h")(), g(), f()
    stems = ("g", "g__1", "h", "g__2")
    assert dag.task_ids == [*(f"{s}.{name}" for s in stems for name in ("f", "f__1")), "f"]


def test_what_a_group_function_returns_takes_its_edges(dag):
    @task_group
    def g():
        node("other")
        return node("chosen")

    g() >> node("end")
    assert edges(dag) == "g.chosen>end"


def test_a_label_that_leaves_a_group_starts_at_the_groups_end(dag):
    with TaskGroup("g"):
        (first := node("a")) >> Label("inside") >> node("b")
    first >> Label("out") >> node("end")
    assert edges(dag) == "g.a>g.b g.b>end"
    assert dag.get_edge_info("g.a", "g.b") == {"label": "inside"}


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda: (TaskGroup("g"), TaskGroup("g")), DuplicateTaskIdFound),
        (lambda: (TaskGroup("g"), node("g")), DuplicateTaskIdFound),
        (lambda: TaskGroup("a.b"), ValueError),
        (lambda: TaskGroup("g").add(node("t")), TaskAlreadyInTaskGroup),
        (lambda: task_group(grup_id="g")(print), TypeError),
        (lambda: f.expand(), TypeError),
        (lambda: f.expand(c=[1]), TypeError),
        (lambda: f.expand(a="text"), ValueError),
        (lambda: f.expand(a=f()["key"]), ValueError),
        (lambda: f.expand(ds=[1]), ValueError),
        (lambda: f.partial(a=1).expand(a=[1]), TypeError),
        (lambda: f.expand_kwargs([1]), TypeError),
        (lambda: f().map(f), ValueError),
        (lambda: f()["key"].zip(f()), ValueError),
        (lambda: Echo.partial(task_id="t", valu=1), TypeError),
        (lambda: Echo.partial(task_id="t").expand(valu=[1]), TypeError),
        (lambda: task_group(map_inside).expand(a=[1]), NotImplementedError),
        (lambda: node("t").as_setup().as_teardown(), ValueError),
        (lambda: node("t").__enter__(), AirflowException),
        (lambda: teardown(f.override(trigger_rule="all_done"))(), ValueError),
    ],
)
def test_a_mistake_is_refused_as_on_airflow(dag, make, error):
    with pytest.raises(error):
        make()


def test_a_group_needs_a_dag():
    with pytest.raises(RuntimeError, match="inside a DAG"):
        TaskGroup("g")


def test_a_mapped_task_is_one_node_that_depends_on_its_inputs(dag):
    a, b, c = (f.override(task_id=name)() for name in "abc")
    mapped = f.partial(b=b).expand(a=a.map(str))
    Echo.partial(task_id="e", pool="p").expand(value=mapped.zip(c))
    f.expand_kwargs([{"a": c}])
    assert edges(dag) == "a>f b>f c>e c>f__1 f>e"
    echo = dag["e"]
    assert (echo.is_mapped, echo.task_type, echo.pool, echo.retries) == (True, "Echo", "p", 1)
    assert (dag["f"].operator_name, dag["f"].python_callable) == ("@task", f.function)
    with pytest.raises(AirflowException, match="needs Airflow's scheduler"):
        echo.execute({})


def test_a_mapped_group_depends_on_its_input(dag):
    @task_group
    def g(a, b):
        node("first") >> f(a, b)

    g.partial(b=1).expand(a=f())
    assert edges(dag) == "f>g.f f>g.first g.first>g.f"


@pytest.mark.parametrize(
    ("combine", "expected"),
    [
        (lambda a, b: a.map(str), ["1", "2"]),
        (lambda a, b: a.zip(b), [(1, 3)]),
        (lambda a, b: a.zip(b, fillvalue=None), [(1, 3), (2, None)]),
        (lambda a, b: a.concat(b), [1, 2, 3]),
    ],
)
def test_results_can_be_combined(dag, combine, expected):
    echo = node("t", value=combine(node("a").output, node("b").output))
    assert run(echo, ti=TaskInstance(results={"a": [1, 2], "b": [3]})) == expected


def test_a_loop_ends_in_a_gate_that_later_tasks_wait_for(dag):
    end = node("end")

    def enough(*, loop): ...

    @task_group
    def g():
        first = task(task_id="a")(lambda *, loop: 1)()
        first >> [node("b"), end]

    g.loop(max_iterations=3, until=enough)["a"] >> node("other")
    assert edges(dag) == "g.a>g.b g.b>g.enough g.enough>end g.enough>other"


def test_a_block_puts_its_tasks_between_a_setup_and_its_teardown(dag):
    earlier = node("earlier")
    with node("t").as_teardown(setups=node("s")) as block:
        node("a") >> node("b")
        block.add_task(earlier)
    assert edges(dag) == "a>b b>t earlier>t s>a s>earlier s>t"


def test_blocks_nest(dag):
    outer = setup(f.override(task_id="s1"))()
    outer >> teardown(f.override(task_id="t1"))()
    with context_wrapper([outer]), node("s2").as_setup() >> node("t2").as_teardown():
        node("work")
    assert edges(dag) == "s1>s2 s1>t1 s2>t2 s2>work t2>t1 work>t2"


def test_what_follows_a_group_does_not_wait_for_its_teardown(dag):
    with TaskGroup("g", prefix_group_id=False) as group:
        (first := node("s")) >> node("work") >> node("t").as_teardown(setups=first)
    group >> node("end")
    assert dag["end"].upstream_task_ids == {"work"}


def test_a_task_after_a_setup_must_need_its_success(dag):
    node("s").as_setup() >> node("work", trigger_rule="all_done")
    with pytest.raises(ValueError, match="all_success"):
        dag.validate()


@pytest.mark.parametrize("times", [0, -1, 1.0, True])
def test_a_loop_runs_a_whole_number_of_times(dag, times):
    with pytest.raises(ValueError, match="positive integer"):
        task_group(f).loop(max_iterations=times)


@pytest.mark.parametrize("names", ["", "ab"])
def test_a_loop_ends_in_one_task(dag, names):
    with pytest.raises(ValueError, match="exactly one task"):
        task_group(group_id="g")(lambda: list(map(node, names))).loop(max_iterations=1)


@pytest.mark.parametrize("until", [None, lambda: True, type("é", (), {})])
def test_a_gate_whose_function_has_no_usable_name_gets_one(dag, until):
    task_group(group_id="g")(lambda: node("a")).loop(max_iterations=1, until=until)
    assert edges(dag) == "g.a>g.__loop_gate"
    with pytest.raises(AirflowException, match="Repeating a task group"):
        dag["g.__loop_gate"].execute({})


def test_only_inside_a_loop_does_its_key_come_from_the_context(dag):
    @task
    def step(loop): ...

    inner = task_group(group_id="inner")(lambda: step())
    task_group(group_id="g")(lambda: inner()).loop(max_iterations=2)
    with pytest.raises(TypeError, match="'loop'"):
        step()


def test_a_block_takes_one_kind_of_task(dag):
    with pytest.raises(ValueError, match="not both"):
        context_wrapper([node("s").as_setup(), node("t").as_teardown()]).__enter__()


def test_three_blocks_nest_and_the_outer_ones_take_no_task_after_an_inner_one(dag):
    def block(n):
        return node(f"s{n}").as_setup() >> node(f"t{n}").as_teardown()

    with block(1), block(2):
        with block(3):
            node("a")
        node("late")
        with block(4):
            pass
    assert edges(dag) == ("a>t3 s1>s2 s1>t1 s2>s3 s2>s4 s2>t2 s3>a s3>t3 s4>t4 t2>t1 t3>t2 t4>t2")


def test_a_function_that_was_not_called_gets_a_hint(dag):
    with pytest.raises(AttributeError, match=r"Call the @task function first\.$"):
        node("a") >> f
    with pytest.raises(AttributeError, match=r"not int\.$"):
        node("b") >> 1
