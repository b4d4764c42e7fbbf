// Requests to the daemon. Addresses are relative, so that the page works under a proxy's path too.

export class ApiError extends Error {
    /**
     * @param {string} code the daemon's, or "unreachable"
     * @param {string} message
     */
    constructor(code, message) {
        super(message);
        this.code = code;
    }
}

/**
 * @param {string} path
 * @param {RequestInit} options
 * @returns {Promise<any>}
 */
async function request(path, options) {
    const reply = await fetch(`api/v1/${path}`, options).catch(() => null);
    const body = await reply?.json().catch(() => null);
    options.signal?.throwIfAborted();
    if (body?.error && !reply?.ok) {
        throw new ApiError(body.error.code, body.error.message);
    }
    if (!body || !reply?.ok) {
        throw new ApiError("unreachable", "the daemon does not answer; check that snaxd is running");
    }
    return body;
}

/**
 * @param {string} path
 * @param {Query} query members that are empty or missing are left out
 * @param {AbortSignal} [signal]
 */
export function get(path, query = {}, signal) {
    const pairs = Object.entries(query).flatMap(([name, value]) =>
        value ? `${name}=${encodeURIComponent(value)}` : []
    );
    return request(pairs.length ? `${path}?${pairs.join("&")}` : path, { signal });
}

/**
 * @param {string} path
 * @param {object} body
 */
export function post(path, body = {}) {
    const headers = { "Content-Type": "application/json" };
    return request(path, { method: "POST", headers, body: JSON.stringify(body) });
}
