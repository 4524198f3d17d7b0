/* Reduces a peer's address to the network that counts as one caller. It keeps no state. */
#pragma once

#include <netinet/in.h>
#include <string.h>

/* An IPv4 address or an IPv6 network of 64 bits. Zero for a Unix socket. */
typedef struct {
    unsigned char bytes[16];
} sy_network;

static inline sy_network sy_network_of(const struct sockaddr_storage *peer) {
    sy_network network = {0};
    if (peer->ss_family == AF_INET) {
        /* Use the IPv6 form, which is how a listener on [::] sees the same caller. */
        network.bytes[10] = network.bytes[11] = 0xFF;
        memcpy(network.bytes + 12, &((const struct sockaddr_in *)peer)->sin_addr, 4);
    } else if (peer->ss_family == AF_INET6) {
        /* One subscriber gets a whole /64, and could otherwise pose as any number of callers. */
        const struct in6_addr *address = &((const struct sockaddr_in6 *)peer)->sin6_addr;
        memcpy(network.bytes, address, IN6_IS_ADDR_V4MAPPED(address) ? 16 : 8);
    }
    return network;
}
