from roids_service.byte_cache import ByteCache


def test_the_least_recently_used_value_makes_room():
    cache = ByteCache(most_bytes=10, most_values=9)
    cache.put("a", 1, 4)
    cache.put("b", 2, 4)
    cache.get("a")
    cache.put("c", 3, 4)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]


def test_a_value_larger_than_the_cache_is_kept_alone():
    cache = ByteCache(most_bytes=10, most_values=9)
    cache.put("a", 1, 4)
    cache.put("b", 2, 40)
    assert [cache.get(key) for key in "ab"] == [None, 2]


def test_values_without_weight_are_bounded_by_number():
    cache = ByteCache(most_bytes=10, most_values=2)
    for key in "abc":
        cache.put(key, key, 0)
    assert [cache.get(key) for key in "abc"] == [None, "b", "c"]
