#include "target/simulate/memory.h"

#include "base/file.h"
#include "base/limits.h"
#include "target/harness/inputs.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, STRETCH_BITS = 40, ALIGNMENT = 64, PLACEMENTS = 1 << 20 };
enum { GREATEST_ELEMENT = 100, GREATEST_VARIABLE = 7 };

typedef struct {
  uint8_t bytes[PAGE_BYTES];
  bool is_filled, is_written;
} Page;

/* Objects start in the middle of their stretches, and in unrelated sets of the caches. */
static Object *add_object(World *world, const char *name, const Type *type, uint64_t identity) {
  uint64_t middle = ((uint64_t)world->objects.count * 2 + 3) << (STRETCH_BITS - 1);
  Object object = {name, type, middle + identity % PLACEMENTS * ALIGNMENT, identity};
  PUSH(world->arena, world->objects, COPY(world->arena, Object, &object));
  return world->objects.items[world->objects.count - 1];
}

World *world_new(Arena *arena, uint64_t seed, const char *data_directory) {
  World *world = COPY(arena, World, (&(World){arena, seed, data_directory, {arena}}));
  world->stack = add_object(world, "the stack", NULL, 0);
  world->heap = add_object(world, "the heap", NULL, PLACEMENTS / 3);
  return world;
}

static int object_index(uint64_t address) { return (int)(address >> STRETCH_BITS) - 1; }

const Object *world_object_at(const World *world, uint64_t address) {
  int index = object_index(address);
  return index >= 0 && index < world->objects.count ? world->objects.items[index] : NULL;
}

static Object *pointee(World *world, const Object *holder, int64_t offset, const Type *pointer) {
  uint64_t key = holder->address + (uint64_t)offset;
  Object *object = table_get(&world->pointees, key);
  if (object) return object;
  const char *name = holder->is_variable && holder->type->kind == TYPE_POINTER
                         ? holder->name
                         : arena_format(world->arena, "(%s)", world_describe(world->arena, world, key));
  object = add_object(world, name, pointer->element, hash_mix(holder->seed, (uint64_t)offset));
  table_put(world->arena, &world->pointees, key, object);
  return object;
}

static void read_data(World *world, Object *object) {
  const char *path = arena_format(world->arena, "%s/%s", world->data_directory, object->name);
  Text text = text_new(world->arena);
  if (access(path, F_OK) != 0 || !file_read(path, LIMIT_SIMULATED_BYTES, &text, &world->diagnostics)) return;
  if (object->type->kind == TYPE_POINTER) object = pointee(world, object, 0, object->type);
  object->bytes = text.bytes;
  object->length = text.length;
  object->is_given = true;
}

Object *world_variable(World *world, const Function *owner, const Var *variable) {
  bool is_global = variable->storage == STORAGE_GLOBAL || variable->storage == STORAGE_THREAD;
  uint64_t key = hash_mix(hash_string(variable->name), is_global ? 0 : hash_string(owner->name));
  Object *object = table_get(&world->variables, key);
  if (object) return object;
  object = add_object(world, variable->name, variable->type, key);
  object->is_variable = true;
  table_put(world->arena, &world->variables, key, object);
  if (world->data_directory) read_data(world, object);
  return object;
}

void world_set(World *world, uint64_t address, Scalar type, uint64_t bits) {
  PUSH(world->arena, world->presets, (Preset){address, bits, scalar_bytes(type)});
  world->objects.items[object_index(address)]->is_given = true;
}

/* The scalar that holds a byte; its type is NULL in padding and in what cannot be simulated. */
typedef struct {
  const Type *type;
  Scalar scalar;
  int64_t offset, bytes;
} Leaf;

static Leaf leaf_at(const Type *type, int64_t offset) {
  Leaf leaf = {.offset = offset, .bytes = 1};
  if (type) type = type_innermost(type);
  if (!type || !type->size) return leaf;
  int64_t within = (offset % type->size + type->size) % type->size;
  if (scalar_of_type(type, &leaf.scalar)) return (Leaf){type, leaf.scalar, offset - within, type->size};
  for (const Field *field = type->fields; field && field < type->fields + type->field_count; field++) {
    if (field->is_bit_field || within < field->offset || within >= field->offset + field->type->size)
      continue;
    leaf = leaf_at(field->type, within - field->offset);
    leaf.offset += offset - within + field->offset;
    break;
  }
  return leaf;
}

const char *world_describe(Arena *arena, const World *world, uint64_t address) {
  const Object *object = world_object_at(world, address);
  if (!object->type) return object->name;
  long long offset = (int64_t)(address - object->address);
  const Type *element = type_innermost(object->type);
  if (element->kind == TYPE_RECORD || !element->size)
    return arena_format(arena, "byte %lld of %s", offset, object->name);
  if (object->is_variable && element == object->type) return object->name;
  return arena_format(arena, "%s[%lld]", object->name, offset / element->size);
}

/* No number is zero, so that any may divide. */
static uint64_t seeded_value(World *world, const Object *object, Leaf leaf) {
  uint64_t random = hash_mix(hash_mix(object->seed, world->seed), (uint64_t)leaf.offset);
  switch (leaf.type->kind) {
  case TYPE_POINTER: return pointee(world, object, leaf.offset, leaf.type)->address;
  case TYPE_FLOAT: return scalar_from_real(leaf.scalar, (double)((random >> 11) + 1) * 0x1p-53);
  case TYPE_BOOL: return random & 1;
  default:
    return 1 +
           random % (object->is_variable && leaf.type == object->type ? GREATEST_VARIABLE : GREATEST_ELEMENT);
  }
}

/* The target is little-endian, whatever the host is. */
static void put_within(Page *page, uint64_t start, Preset preset) {
  for (int k = 0; k < preset.bytes; k++)
    if (preset.address + k - start < PAGE_BYTES)
      page->bytes[preset.address + k - start] = (uint8_t)(preset.bits >> 8 * k);
}

static bool is_bounded(const Object *object) { return object->is_variable && object->type->size; }

static void fill_page(World *world, Page *page, uint64_t start) {
  const Object *object = world_object_at(world, start);
  int64_t first = (int64_t)(start - object->address), end = first + PAGE_BYTES;
  if (is_bounded(object) && first < 0) first = 0;
  if (is_bounded(object) && end > object->type->size) end = object->type->size;
  for (int64_t offset = first; offset < end && object->type;) {
    Leaf leaf = leaf_at(object->type, offset);
    if (leaf.type)
      put_within(page, start,
                 (Preset){object->address + leaf.offset, seeded_value(world, object, leaf), (int)leaf.bytes});
    offset = leaf.offset + leaf.bytes;
  }
  for (int s = 0; s < world->presets.count; s++) put_within(page, start, world->presets.items[s]);
  for (int64_t offset = first < 0 ? 0 : first; offset < end && offset < (int64_t)object->length; offset++)
    page->bytes[object->address + offset - start] = (uint8_t)object->bytes[offset];
  page->is_filled = true;
}

Memory *memory_new(Arena *arena, World *world) {
  Memory *memory = NEW(arena, Memory);
  memory->world = world;
  memory->pages = (Sparse){arena, sizeof(Page)};
  return memory;
}

static Page *page_at(Memory *memory, uint64_t address) {
  Page *page = sparse_block(&memory->pages, address / PAGE_BYTES);
  if (page->is_filled) return page;
  fill_page(memory->world, page, address - address % PAGE_BYTES);
  PUSH(memory->pages.arena, memory->page_numbers, address / PAGE_BYTES);
  if (memory->page_numbers.count > LIMIT_SIMULATED_BYTES / PAGE_BYTES ||
      memory->world->objects.count > LIMIT_SIMULATED_OBJECTS)
    memory->fault = "it touches too much memory";
  return page;
}

static void widen(Extent *extent, int64_t first, int64_t end) {
  if (extent->first == extent->end) *extent = (Extent){first, end};
  if (first < extent->first) extent->first = first;
  if (end > extent->end) extent->end = end;
}

static bool note_access(Memory *memory, uint64_t address, int bytes, bool writes) {
  const Object *object = world_object_at(memory->world, address);
  if (!object || object_index(address + bytes) != object_index(address)) {
    memory->fault = "it follows a null or wild pointer";
    return false;
  }
  int64_t offset = (int64_t)(address - object->address);
  if (is_bounded(object) && (offset < 0 || offset + bytes > object->type->size)) {
    memory->fault = arena_format(memory->pages.arena, "it reaches outside '%s'", object->name);
    return false;
  }
  int index = object_index(address);
  while (memory->usage.count <= index) PUSH(memory->pages.arena, memory->usage, (Usage){0});
  widen(&memory->usage.items[index].touched, offset, offset + bytes);
  if (writes) widen(&memory->usage.items[index].written, offset, offset + bytes);
  return true;
}

static uint64_t peek(Memory *memory, uint64_t address, int bytes) {
  uint64_t bits = 0;
  const Page *page = page_at(memory, address);
  for (int k = 0; k < bytes; k++, address++) {
    if (address % PAGE_BYTES == 0) page = page_at(memory, address);
    bits |= (uint64_t)page->bytes[address % PAGE_BYTES] << 8 * k;
  }
  return bits;
}

uint64_t memory_load(Memory *memory, uint64_t address, Scalar type) {
  int bytes = scalar_bytes(type);
  return note_access(memory, address, bytes, false) ? scalar_wrap(type, peek(memory, address, bytes)) : 0;
}

void memory_store(Memory *memory, uint64_t address, Scalar type, uint64_t bits) {
  int bytes = scalar_bytes(type);
  if (!note_access(memory, address, bytes, true)) return;
  Page *page = page_at(memory, address);
  for (int k = 0; k < bytes; k++, address++) {
    if (address % PAGE_BYTES == 0) page = page_at(memory, address);
    page->bytes[address % PAGE_BYTES] = (uint8_t)(bits >> 8 * k);
    page->is_written = true;
  }
}

uint64_t memory_allocate(Memory *memory, uint64_t bytes) {
  uint64_t room = ((uint64_t)1 << (STRETCH_BITS - 2)) - memory->heap_bytes;
  if (bytes >= room / 2) return 0;
  uint64_t address = memory->world->heap->address + memory->heap_bytes;
  memory->heap_bytes += bytes - bytes % ALIGNMENT + ALIGNMENT;
  return address;
}

uint64_t memory_digest(Memory *memory, const Object *object, Extent extent) {
  uint64_t digest = 0xcbf29ce484222325U;
  for (int64_t offset = extent.first; offset < extent.end && !memory->fault; offset++)
    digest = (digest ^ peek(memory, object->address + offset, 1)) * 0x100000001b3U;
  return digest;
}

static bool holds_nan(Memory *memory, const Object *object, uint64_t address) {
  Leaf leaf = leaf_at(object->type, (int64_t)(address - object->address));
  return leaf.type && scalar_is_real(leaf.scalar) &&
         isnan(scalar_to_real(leaf.scalar, peek(memory, object->address + leaf.offset, (int)leaf.bytes)));
}

/* Looks only where `a` wrote. */
static uint64_t lowest_difference(Memory *a, Memory *b, uint64_t lowest) {
  for (int p = 0; p < a->page_numbers.count; p++) {
    uint64_t start = a->page_numbers.items[p] * PAGE_BYTES;
    const Object *object = world_object_at(a->world, start);
    const Page *own = page_at(a, start);
    if (!own->is_written || !object->type || object->is_dead) continue;
    const Page *other = page_at(b, start);
    for (uint64_t k = 0; k < PAGE_BYTES && start + k < lowest; k++)
      if (own->bytes[k] != other->bytes[k] &&
          !(holds_nan(a, object, start + k) && holds_nan(b, object, start + k)))
        lowest = start + k;
  }
  return lowest;
}

uint64_t memory_first_difference(Memory *a, Memory *b) {
  uint64_t lowest = lowest_difference(b, a, lowest_difference(a, b, UINT64_MAX));
  return lowest == UINT64_MAX ? 0 : lowest;
}
