/* tool.h: exporting through Maya itself. */
#pragma once

#include <snax/builder.h>

/* A file that the scene refers to, directly or through other scenes. */
typedef struct snax_maya_outside {
    const char *written; /* the path as the referring scene has it */
    const char *holder;  /* that scene: a source, or the input's path */
    const char *source;  /* what the path means */
    struct snax_maya_outside *next;
} snax_maya_outside;

typedef struct {
    const char *version; /* of the Maya that saved the scene: "2018ff07"; or "" */
    bool is_z_up;        /* as far as can be told: it is a preference, which Maya does not take from the file */
    /* Why it needs Maya, and the way round: "the mesh 'box' has construction history (polyCube1)" and "delete its
     * history (Edit > Delete by Type > History)". Both are NULL if only reader="tool" asks for Maya. */
    const char *need, *remedy;
    const snax_maya_outside *references; /* every loaded one; all have been found and read */
} snax_maya_survey;

/* Has mayapy export one of the job's inputs as COLLADA, which is the job's. If there is no mayapy, the failure gives
 * the need, and says to apply the remedy or install Maya. */
int snax_maya_export_with_tool(snax_bytes *out, snax_job *job, size_t index, const snax_maya_survey *survey);

/* Whether a path names a format that is not Maya's own, but that Maya can reference. */
bool snax_maya_is_interchange(const char *path);

/* Changes whenever the script that Maya runs does. For the builder's `libraries`. */
const char *snax_maya_tool_identity(void);
