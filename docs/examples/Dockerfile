# An image in which Claude Code is guarded. Build it in a folder that holds seatbelt's .deb files.
FROM debian:12-slim
ARG TARGETARCH
COPY seatbelt_*_${TARGETARCH}.deb /tmp/seatbelt.deb
RUN apt-get update && \
    apt-get install --yes --no-install-recommends /tmp/seatbelt.deb ca-certificates curl git && \
    rm -rf /tmp/seatbelt.deb /var/lib/apt/lists/*

# Install the agent and your tools here.

RUN useradd --create-home dev
USER dev
WORKDIR /home/dev
RUN seatbelt install claude && seatbelt doctor
