# docker build -t reviewlab-gradle [--build-arg GRADLE=7.6.4 --build-arg JDK=11] - <docker/gradle.Dockerfile
ARG GRADLE=8.11.1
ARG JDK=17
FROM gradle:${GRADLE}-jdk${JDK}

# Builds run as an ordinary user on a read-only file system, with a home of their own.
# This Gradle is for projects that have no wrapper, or one that cannot download its own.
ENTRYPOINT []
CMD ["gradle", "--version"]
