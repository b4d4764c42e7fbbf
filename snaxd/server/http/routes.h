/* routes.h: which handlers answer which request, and for whom. docs/reference/openapi.yaml describes each. */
#pragma once

#include "server/http/server.h"

typedef struct snax_http_route {
    const char *method;
    const char *path; /* "#" stands for a run's number */
    snax_role role;   /* the least that may ask */
    size_t max_body;
    snax_handler *on_loop;        /* first, if not NULL */
    snax_store_handler *in_store; /* then, if there is no reply yet; it may not use the service */
} snax_http_route;

/* From the headers alone: sets the exchange's route, run and role, or replies with a refusal. */
void snax_routes_admit(snax_exchange *exchange);

/* assets/route.c */
snax_store_handler snax_api_list_assets;
/* builds.c */
snax_handler snax_api_submit_build, snax_api_cancel_build, snax_api_gather_builds, snax_api_find_build;
snax_store_handler snax_api_refuse_cancel, snax_api_list_builds, snax_api_get_build, snax_api_list_jobs,
    snax_api_list_changes, snax_api_get_highlights, snax_api_get_trace;
/* delivery/client.c */
snax_handler snax_api_get_client, snax_api_download_exe;
/* delivery/pulling.c */
snax_handler snax_api_pull_snapshot, snax_api_pull_nodes, snax_api_pull_contents, snax_api_pull_chunks;
/* delivery/: comparison.c, downloads.c, listings.c and side_builds.c */
snax_store_handler snax_api_get_archive, snax_api_list_snapshots, snax_api_list_tags, snax_api_get_diff,
    snax_api_get_comparison;
snax_handler snax_api_build_on_the_side;
/* look/routes.c */
snax_handler snax_api_look;
snax_store_handler snax_api_find_look;
/* folders.c */
snax_store_handler snax_api_list_failures, snax_api_get_graph, snax_api_explain;
/* outputs.c */
snax_store_handler snax_api_list_outputs, snax_api_download_output;
/* metrics.c */
snax_handler snax_api_get_health, snax_api_gather_metrics;
snax_store_handler snax_api_get_metrics;
/* page.c */
snax_handler snax_api_get_page, snax_api_get_page_file;
/* status.c */
snax_handler snax_api_gather_status;
snax_store_handler snax_api_get_status;
/* streams.c */
snax_handler snax_api_open_stream;
/* webhooks.c */
snax_handler snax_api_github_webhook, snax_api_gitlab_webhook, snax_api_gitea_webhook;

/* web_files.c. All of it lives as long as the program. */
typedef struct {
    const char *type; /* for Content-Type */
    snax_bytes bytes;
    bool is_fixed; /* its path has the page's version */
} snax_web_file;

/* "/" is the page. False if there is no such file. */
bool snax_web_find(snax_web_file *out, const char *url_path);
