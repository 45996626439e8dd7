/* Storage for the private copy of a web: a declared variable, a buffer, or a stand-in. */
#ifndef LOOPGP_LOOPIR_LIFT_PRIVATE_STORAGE_H
#define LOOPGP_LOOPIR_LIFT_PRIVATE_STORAGE_H

#include "loopir/lift/region_edit.h"
#include "loopir/lift/webs.h"

/* How the statements reach a variable: in ways that a copy would miss, through its name, or only as it. */
typedef enum { NAMING_HIDDEN, NAMING_RENAMABLE, NAMING_DIRECT } Naming;

bool is_whole_variable(const Array *array);
bool is_small_local(const Array *array);
Naming naming_of(RegionEdit *edit, int index);

/* Turns `temporary`, a copy of the web's array, into that storage, and has `changed`, a copy of the
   statements, name it. Returns false if there is none. */
bool choose_storage(RegionEdit *edit, const Web *web, Statement *changed, Array *temporary);
/* Returns its index. */
int add_private_array(RegionEdit *edit, const Web *web, Array temporary);
/* Takes the web's statements from `changed`, with their accesses moved to that array. */
void move_web(RegionEdit *edit, const Web *web, Statement *changed, int temporary);

#endif
