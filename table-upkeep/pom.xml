<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.skep</groupId>
    <artifactId>skep</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>table-upkeep</artifactId>
  <description>The long statements on tables: OPTIMIZE, VACUUM, VALIDATE and CONVERT, and automatic upkeep.</description>

  <dependencies>
    <dependency>
      <groupId>io.skep</groupId>
      <artifactId>copy-loader</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
