import pytest

from git_mem.errors import InputError, NotFoundError
from git_mem.model import Draft, Filters
from git_mem.search import engine, query
from git_mem.store import keyword_ranking, projects, writing
from git_mem.store.matching import Eligible

RETRIES = ("retry with backoff", "retry without limit", "backoff then retry", "cache the limit")


def test_a_question_finds_other_forms_of_its_words(library):
    library.add("Cart total rounding fixed", "Why we did it", "Shipping is added after tax")
    assert library.titles("why did we round the cart totals?") == ["Cart total rounding fixed"]


def test_a_question_of_only_small_words_is_still_answered(library):
    library.add("To be or not to be", "Shipping")
    assert library.titles("to be") == ["To be or not to be"]


def test_passing_over_common_words_changes_no_score_and_crowds_nothing_out(library, monkeypatch):
    library.add(*(f"fix {n}" for n in range(100)), *(f"fix cache {n}" for n in range(5)), "cache")
    library.add("fix it", type="decision")
    everything, decisions = (
        Eligible(library.view.scope, Filters(types=types)) for types in ((), ("decision",))
    )
    asked = (library.store, {"fix": 1, "cache": 3, "fix cache": 1})
    exact = keyword_ranking.ranked(*asked, everything, 6)
    monkeypatch.setattr(keyword_ranking, "_MOST_MATCHES", 10)
    monkeypatch.setattr(keyword_ranking, "_MOST_SCORED", 6)
    assert keyword_ranking.ranked(*asked, everything, 6) == pytest.approx(exact)
    assert len(keyword_ranking.ranked(*asked, decisions, 6)) == 1


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("Миграции идут по порядку", "миграция"),
        ("Тест падает", "тестами"),
        ("Η μετάβαση έγινε", "μετάβασης"),
        ("Les données sont chiffrées", "chiffré"),
        ("Die Migrationen laufen nachts", "Migration"),
        ("Die Einstellung fehlt", "Einstellungen"),
    ],
)
def test_endings_are_folded_in_other_languages(library, stored, asked):
    library.add(stored, "Мир велик", "Shipping")
    assert library.titles(asked) == [stored]


def test_words_in_the_order_asked_rank_first(library):
    library.add("drop foreign key", "key drop foreign", "tax", "cart", "shipping")
    assert library.titles("foreign key") == ["drop foreign key", "key drop foreign"]


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        ("getUserName", "user name"),
        ("getUserName", "getusername"),
        ("getUserName", "get_user_name"),
        ("get_user_name", "getUserName"),
        ("parseHTTPResponse", "http"),
        ("GitHub Actions", '"github actions"'),
        ("修复用户身份验证db连接", "用户"),
        ("修复用户身份验证db连接", "db"),
        ("修复用户身份验证db连接", "身份验证为什么失败？"),
        ("缓存的锁", "锁"),
        ("ログインに失敗する", "ログイン"),
        ("사용자를 인증한다", "사용자"),
        ("लॉगिन विफल", "लॉगिन"),
        ("Café", "cafe"),
        ("cafe", "CAFE\u0301"),
        ("Ошибка входа", "ОШИБКА"),
        ("ＡＰＩ", "api"),
        ("don't", "don’t"),
        ("use ?. here", "?."),
        ("ship it 🚀", "🚀"),
        ("title:draft", "title:draft"),
        ("NEAR(a b)", "NEAR(a b)"),
        ("retry", '"retry'),
        ("retry", "(retry AND"),
        ("retry", "OR retry NOT"),
        ("retry", "retry\udcff\0"),
    ],
)
def test_text_is_found_however_it_is_typed(library, stored, asked):
    library.add("unrelated 户口", stored)
    assert library.titles(asked) == [stored]


def test_c_plus_plus_is_not_c_sharp(library):
    library.add("Build C++ code", "Build C# code", "Build C code")
    assert library.titles("C++")[0] == "Build C++ code"
    assert library.titles("C# AND build") == ["Build C# code"]


def test_every_field_is_searched(library):
    library.add("note", facts=("walrus",), concepts=("gotcha",), files_read=("src/cart_total.py",))
    for asked in ("walrus", "gotcha", "cart_total.py", "src/cart_total.py"):
        assert library.titles(asked) == ["note"]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ("retry NOT backoff", [1]),
        ("retry AND NOT backoff", [1]),
        ("NOT backoff retry", [1]),
        ("NOT retry", [3]),
        ("retry AND limit", [1]),
        ("cache OR backoff", [0, 2, 3]),
        ("cache OR retry AND backoff", [0, 2, 3]),
        ("(cache OR retry) AND limit", [1, 3]),
        ("limit NOT (cache OR backoff)", [1]),
        ('retry NOT "with backoff"', [1, 2]),
        ('"then retry"', [2]),
        ("“then retry”", [2]),
        ('"retry then"', []),
        ('"then retry" limit', [2]),
        ("retry not backoff", [0, 1, 2]),
    ],
)
def test_operators_and_phrases(library, asked, expected):
    library.add(*RETRIES)
    assert sorted(library.titles(asked)) == sorted(RETRIES[n] for n in expected)


def test_a_pasted_error_is_not_read_as_operators(library):
    library.add("Signup hit NOT NULL constraint failed on email")
    for pasted in ("hit NOT NULL", "IntegrityError: NOT NULL constraint failed: users.email"):
        assert len(library.titles(pasted)) == 1
    assert library.titles("signup NOT email") == []


def test_lower_case_prose_does_not_disarm_an_operator(library):
    library.add("retry not backoff", "retry alone")
    assert library.titles("retry NOT backoff") == ["retry alone"]


def test_a_sentence_whose_quotation_is_in_no_memory_is_searched_as_words(library):
    library.add("The cart module is missing")
    assert library.titles('No module named "shop.basket"') == ["The cart module is missing"]


def test_other_projects_matches_do_not_crowd_out_ours(library):
    library.add("A long note that mentions the cache only in passing")
    library.add(*["cache"] * 300, project=projects.create(library.store, "big"))
    assert len(library.titles("cache")) == 1


def test_summaries_are_searched_when_asked_for(library):
    library.add("cache note")
    library.add("a conversation", type="summary", learned="the cache is shared")
    assert library.titles("cache") == ["cache note"]
    assert library.titles("cache", Filters(types=("summary",))) == ["a conversation"]
    assert len(library.titles("cache", Filters(summaries=True))) == 2


def test_a_stale_memory_ranks_lower_and_is_still_found(library):
    library.add("cache keys are hashed first")
    writing.mark(library.store, [library.add("cache keys")], stale_reason="a.py was deleted")
    assert library.titles("cache keys") == ["cache keys are hashed first", "cache keys"]


def test_pages_join_up(library):
    library.add(*(f"cache {'x ' * (n % 7)}{n}" for n in range(250)))
    pages = [library.titles("cache", limit=100, offset=offset) for offset in (0, 100, 200)]
    assert [title for page in pages for title in page] == library.titles("cache", limit=1000)


def test_matches_can_be_ordered_by_date(library):
    for year in (2021, 2023, 2022):
        library.add(f"cache {year}", created_at=f"{year}-01-01T00:00:00Z")
    assert library.titles("cache", order="newest", limit=2) == ["cache 2023", "cache 2022"]
    assert library.titles("cache", order="oldest", limit=1) == ["cache 2021"]


def test_rewritten_text_replaces_the_old_words(library):
    ref = library.add("walrus")
    writing.rewrite(library.store, ref, Draft(title="narwhal"))
    assert (library.titles("walrus"), library.titles("narwhal")) == ([], ["narwhal"])


def test_forgetting_leaves_no_word_in_any_file(library):
    for round_ in range(12):
        ref = library.add("zzquokka", narrative="qqWombatPen")
        library.add(*(f"note {round_} {n}" for n in range(round_)), "another")
        writing.rewrite(library.store, ref, Draft(title="zzquokka again"))
        library.forget(ref)
        assert library.files_holding(b"quokka") == library.files_holding(b"ombat") == []


def test_a_query_over_the_limit_is_refused(library):
    library.add("word7")
    longest = " ".join(f"word{n}" for n in range(2000))[: query.MOST_CHARACTERS]
    assert library.titles(longest) == ["word7"]
    with pytest.raises(InputError, match="10,000 characters"):
        library.search(longest + "x")


def test_asking_for_meaning_with_vectors_off_says_so(library):
    library.add("cache")
    assert library.search("cache").note is None
    results = library.search("cache", mode="semantic")
    assert (results.mode, len(results.memories)) == ("keyword", 1)
    assert "mem.semantic" in results.note


def test_an_anchor_is_an_id_or_the_best_match(library):
    ref = library.add("cache", "shipping")
    for given in ("#2", "ship"):
        assert engine.anchor(library.view, given).memory.ref == ref
    with pytest.raises(NotFoundError, match="walrus"):
        engine.anchor(library.view, "walrus")
