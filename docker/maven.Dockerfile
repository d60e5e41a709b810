# docker build -t reviewlab-maven [--build-arg JDK=11] - <docker/maven.Dockerfile
ARG JDK=17
FROM maven:3.9.9-eclipse-temurin-${JDK}

# Builds run as an ordinary user on a read-only file system, with a home of their own.
# The base image's MAVEN_CONFIG names root's, and older wrappers pass it to Maven as an argument.
ENV MAVEN_CONFIG=""
ENTRYPOINT []
CMD ["mvn", "--version"]
