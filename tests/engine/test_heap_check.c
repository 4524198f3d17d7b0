/* The heap checker, on heaps that are damaged on purpose. */
#include "tests/support/run.h"
#include "vm/stack/heap/collector.h"
#include "vm/stack/values/class.h"
#include "vm/stack/values/list.h"

/* An old list of two items and an old instance with one field, and a list that is young. */
typedef struct {
    sy_runtime runtime;
    sy_options options;
    sy_value roots[3];
    sy_list *list;
    sy_instance *instance;
    sy_value young;
} fixture;

static void mark_roots(sy_heap *heap) {
    const fixture *made = (const fixture *)((char *)heap - offsetof(fixture, runtime.heap));
    sy_mark_values(heap, made->roots, SY_COUNT_OF(made->roots));
}

static int set_up(void **state) {
    static const sy_value nils[] = {SY_NIL, SY_NIL};
    fixture *made = *state = test_calloc(1, sizeof *made);
    sy_runtime *runtime = &made->runtime;
    made->options = sy_default_options();
    made->options.gc.promote_age = 1;
    runtime->meter = (sy_meter){1000, 1000};
    sy_heap_start(&runtime->heap, &made->options, &runtime->meter, mark_roots);
    SY_TRY(sy_list_make_from(runtime, SY_TYPE_LIST, nils, 2, &made->roots[0]));
    SY_TRY(sy_class_make(runtime, (sy_text){"A", 1}, &made->roots[1]));
    SY_TRY(sy_instance_make(runtime, sy_as_pointer(made->roots[1]), &made->roots[2]));
    made->list = sy_as_pointer(made->roots[0]);
    made->instance = sy_as_pointer(made->roots[2]);
    SY_TRY(sy_instance_add_field(runtime, made->instance, 0, SY_NIL));
    sy_heap_collect(&runtime->heap, false);
    SY_TRY(sy_list_make_from(runtime, SY_TYPE_LIST, nils, 2, &made->young));
    sy_heap_release_reserved(&runtime->heap);
    return sy_heap_check(&runtime->heap) != NULL;
}

static int tear_down(void **state) {
    sy_heap_free(&((fixture *)*state)->runtime.heap);
    test_free(*state);
    return 0;
}

static void test_a_field_stored_without_the_barrier(void **state) {
    fixture *made = *state;
    sy_heap *heap = &made->runtime.heap;
    made->instance->fields[0] = made->young;
    assert_string_equal(sy_heap_check(heap),
                        "an old object refers to a young one, and is not remembered");
    sy_heap_barrier(heap, &made->instance->object, made->young);
    assert_null(sy_heap_check(heap));
}

static void test_an_item_stored_outside_the_dirty_range(void **state) {
    static const char fault[] = "a young item lies outside its old container's dirty range";
    fixture *made = *state;
    sy_heap *heap = &made->runtime.heap;
    for (uint32_t index = 0; index < 2; index++) {
        made->list->items[index] = made->young;
        assert_string_equal(sy_heap_check(heap), fault);
        sy_container_set(heap, made->list, index, made->young);
        assert_null(sy_heap_check(heap));
    }
}

static void test_a_remembered_object_that_is_not_listed(void **state) {
    fixture *made = *state;
    made->instance->object.age = SY_AGE_REMEMBERED;
    assert_string_equal(sy_heap_check(&made->runtime.heap),
                        "the remembered set disagrees with the objects");
}

static void test_an_age_that_the_page_does_not_share(void **state) {
    fixture *made = *state;
    sy_as_object(made->young)->age = SY_AGE_OLD;
    assert_string_equal(sy_heap_check(&made->runtime.heap),
                        "an object's header disagrees with its page");
}

static void test_a_wrong_total(void **state) {
    fixture *made = *state;
    made->runtime.heap.old_bytes += SY_CELL_UNIT;
    assert_string_equal(sy_heap_check(&made->runtime.heap),
                        "the byte totals disagree with the pages");
}

static void test_a_reference_to_a_free_cell(void **state) {
    fixture *made = *state;
    sy_heap *heap = &made->runtime.heap;
    sy_object *young = sy_as_object(made->young);
    sy_container_set(heap, made->list, 0, made->young);
    sy_page_of(young)->used &= ~sy_cell_bit(young);
    heap->young_bytes = 0;
    assert_string_equal(sy_heap_check(heap), "an old object refers to a free cell");
}

static void test_a_young_object_among_the_old_pages(void **state) {
    fixture *made = *state;
    sy_page *page = sy_page_of(sy_as_object(made->young));
    sy_page_unlink(page);
    sy_page_link(&made->runtime.heap.old_pages, page);
    assert_string_equal(sy_heap_check(&made->runtime.heap),
                        "a young object lies where minor collections do not sweep");
}

#define ON_A_HEAP(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_A_HEAP(test_a_field_stored_without_the_barrier),
        ON_A_HEAP(test_an_item_stored_outside_the_dirty_range),
        ON_A_HEAP(test_a_remembered_object_that_is_not_listed),
        ON_A_HEAP(test_an_age_that_the_page_does_not_share),
        ON_A_HEAP(test_a_wrong_total),
        ON_A_HEAP(test_a_reference_to_a_free_cell),
        ON_A_HEAP(test_a_young_object_among_the_old_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
