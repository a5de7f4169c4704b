<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>agent</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <files>
    <file>
      <source>src/assembly/LICENSES.txt</source>
      <outputDirectory>META-INF/licenses</outputDirectory>
    </file>
  </files>

  <fileSets>
    <!-- The only classes on the application's class path. -->
    <fileSet>
      <directory>${project.build.directory}/entry-classes</directory>
      <outputDirectory/>
    </fileSet>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory/>
      <includes>
        <include>io/inorder/boot/AgentClassLoader*.class</include>
      </includes>
    </fileSet>

    <!-- Loaded by AgentClassLoader. -->
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>inorder-private</outputDirectory>
      <excludes>
        <exclude>io/inorder/boot/AgentClassLoader*.class</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>src/main/packaging</directory>
      <outputDirectory>inorder-private</outputDirectory>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>inorder-private</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>**/module-info.class</exclude>
          <exclude>META-INF/*</exclude>
          <exclude>META-INF/licenses/**</exclude>
          <exclude>META-INF/maven/**</exclude>
          <exclude>META-INF/services/org.slf4j.*</exclude>
          <exclude>META-INF/native-image/**</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
    <dependencySet>
      <outputDirectory>META-INF/licenses/${artifact.artifactId}</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>META-INF/*LICENSE*</include>
          <include>META-INF/NOTICE*</include>
          <include>META-INF/licenses/*</include>
        </includes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
